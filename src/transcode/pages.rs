//! Which pages of a document are converted.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::records::{Code, Failure};

/// At once. A longer document is converted in ranges.
const MAX_PAGES: u32 = 200;

/// From 1, with both ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PageRange {
    pub first: u32,
    pub last: u32,
}

impl PageRange {
    pub const ALL: Self = Self { first: 1, last: u32::MAX };

    pub fn only(page: u32) -> Self {
        Self { first: page, last: page }
    }

    /// Those of its pages that a document of `count` has.
    pub(super) fn within(self, count: u32) -> Result<RangeInclusive<u32>, Failure> {
        let (first, last) = (self.first, self.last.min(count));
        if first > last {
            return Err(Failure::new(
                Code::NotFound,
                (format!("there is no page {first}"), format!("没有第 {first} 页")),
                (format!("The last page is {count}."), format!("最后一页是第 {count} 页。")),
            ));
        }
        if last - first >= MAX_PAGES {
            let (wanted, part) = (last - first + 1, Self { first, last: first + MAX_PAGES - 1 });
            let command = format!("`wave-paste --convert --pages {part} FILE`");
            return Err(Failure::new(
                Code::TooLarge,
                (
                    format!("{wanted} pages are over the limit of {MAX_PAGES}"),
                    format!("共 {wanted} 页，超过 {MAX_PAGES} 页的上限"),
                ),
                (
                    format!("Pipe in some at a time: {command}."),
                    format!("请分批通过管道传入：{command}。"),
                ),
            ));
        }
        Ok(first..=last)
    }
}

impl fmt::Display for PageRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.first, self.last)
    }
}

/// Takes `3`, `3-7` and `3-`.
impl FromStr for PageRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let last = if last.trim().is_empty() { Ok(u32::MAX) } else { last.trim().parse() };
        match (first.trim().parse(), last) {
            (Ok(first @ 1..), Ok(last)) if first <= last => Ok(Self { first, last }),
            _ => Err("expected a page from 1, such as 3, or a range, such as 3-7 or 3-"),
        }
    }
}
