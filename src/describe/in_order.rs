//! Printing results in the order of their inputs, whatever order they come in.

use std::collections::BTreeMap;
use std::io;

use crate::results::{Results, Span};

pub type Print<'a> = &'a dyn Fn(&[u8]) -> io::Result<()>;

pub struct InOrder<'a> {
    print: Print<'a>,
    /// By position, the results that wait for an earlier one.
    waiting: BTreeMap<usize, Span>,
    next: usize,
}

impl<'a> InOrder<'a> {
    pub fn new(print: Print<'a>) -> Self {
        Self { print, waiting: BTreeMap::new(), next: 0 }
    }

    pub fn add(&mut self, position: usize, span: Span) {
        self.waiting.insert(position, span);
    }

    /// Prints the results whose turn has come. One that cannot be printed stays.
    pub fn print_due(&mut self, results: &Results) -> anyhow::Result<()> {
        while let Some(&due) = self.waiting.get(&self.next) {
            (self.print)(&results.line(due)?)?;
            self.waiting.remove(&self.next);
            self.next += 1;
        }
        Ok(())
    }

    /// Prints the results that wait for an earlier one, which will now never come.
    pub fn print_rest(&mut self, results: &Results) -> anyhow::Result<()> {
        while let Some(&first) = self.waiting.keys().next() {
            self.next = first;
            self.print_due(results)?;
        }
        Ok(())
    }

    /// The lines that could not be printed.
    pub fn unprinted(&self, results: &Results) -> Vec<u8> {
        self.waiting.values().filter_map(|&span| results.line(span).ok()).flatten().collect()
    }
}
