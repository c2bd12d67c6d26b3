//! The tables of a baseline JPEG with three components in one scan.

use std::rc::Rc;

use super::huffman::Table;
use crate::images::container::jpeg::segments;

pub struct Header<'a> {
    pub components: [Component; 3],
    /// The units between restart markers, or 0.
    pub restart_interval: usize,
    /// The file from the scan's first bit on.
    pub scan: &'a [u8],
}

pub struct Component {
    /// In each unit, across and down.
    pub blocks: (usize, usize),
    /// What each coefficient is multiplied by.
    pub steps: [u8; 64],
    pub dc: Rc<Table>,
    pub ac: Rc<Table>,
}

impl<'a> Header<'a> {
    /// `None` for anything unusual.
    pub fn read(file: &'a [u8]) -> Option<Self> {
        let mut steps = [None; 4];
        let mut tables: [[Option<Rc<Table>>; 4]; 2] = Default::default();
        let (mut frame, mut restart_interval) = (None, 0);
        for (marker, mut data, rest) in segments(file) {
            match (marker, data) {
                (0xc0, [_, _, _, _, _, 3, components @ ..]) => {
                    frame = Some(components.as_chunks().0)
                }
                (0xdd, &[high, low]) => restart_interval = u16::from_be_bytes([high, low]).into(),
                (0xdb, _) => {
                    while let Some(&id) = data.split_off_first() {
                        let values: [u8; 64] = data.split_off(..64)?.try_into().ok()?;
                        *steps.get_mut(usize::from(id))? = Some(values);
                    }
                }
                (0xc4, _) => {
                    while let Some(&id) = data.split_off_first() {
                        let counts: &[u8; 16] = data.split_off(..16)?.try_into().ok()?;
                        let symbols =
                            data.split_off(..counts.iter().map(|&n| usize::from(n)).sum())?;
                        let (class, id) = halves(id);
                        let table = Table::new(counts, symbols, class == 0)?;
                        *tables.get_mut(class)?.get_mut(id)? = Some(Rc::new(table));
                    }
                }
                (0xda, [3, selectors @ .., _, _, _]) => {
                    let [y, cb, cr] = [0, 1, 2].map(|index| {
                        let &[id, sampling, steps_id] = frame?.get(index)?;
                        let &[selected, table_ids] = selectors.as_chunks().0.get(index)?;
                        let is_usual =
                            sampling == 0x11 || index == 0 && matches!(sampling, 0x21 | 0x22);
                        let (dc, ac) = halves(table_ids);
                        (is_usual && selected == id).then_some(Component {
                            blocks: halves(sampling),
                            steps: (*steps.get(usize::from(steps_id))?)?,
                            dc: tables[0].get(dc)?.clone()?,
                            ac: tables[1].get(ac)?.clone()?,
                        })
                    });
                    return Some(Self { components: [y?, cb?, cr?], restart_interval, scan: rest });
                }
                _ => {}
            }
        }
        None
    }
}

fn halves(byte: u8) -> (usize, usize) {
    (usize::from(byte >> 4), usize::from(byte & 15))
}
