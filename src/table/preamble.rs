//! The lines that stay on top: those of the first file, which later files' are compared with.

use std::collections::HashSet;

use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::input::{BYTE_ORDER_MARK, LineEnds};
use crate::memory::Reservation;
use crate::message::Level;
use crate::record::{Doubts, Preamble};
use crate::table::detect::Layout;
use crate::table::sample::Sample;

pub struct KeptPreamble {
    preamble: Preamble,
    file: String,
    prefix_len: usize,
    _memory: Reservation,
}

impl KeptPreamble {
    /// The lines of `sample` above its records, each behind `prefix`.
    pub fn new(sample: &Sample, layout: &Layout, prefix: &[u8]) -> Result<Self> {
        let Sample { has_bom, ends, .. } = *sample;
        let file = &sample.origin.name;
        let text = &sample.bytes[..layout.records_start];
        let parts = || prefixed(text, prefix, ends);
        let mut memory = sample.keys.budget.reserve("the lines above the records");
        memory.grow_to(parts().map(<[u8]>::len).sum()).map_err(|error| error.in_file(file))?;
        // Without a mark, a spreadsheet would not read what was UTF-16 as UTF-8.
        let keeps_mark = layout.syntax.dialect().is_some() || !sample.origin.was_utf_16();
        let bom = if has_bom && keeps_mark { BYTE_ORDER_MARK } else { b"" };
        let is_ended = text.is_empty() || !ends.ending(text).is_empty();
        let preamble = Preamble {
            bytes: bom.iter().chain(parts().flatten()).copied().collect(),
            missing_end: if is_ended { b"" } else { sample.line_end() },
            ..Preamble::default()
        };
        let prefix_len = prefix.len();
        Ok(Self { preamble, file: file.into(), prefix_len, _memory: memory })
    }

    /// What goes above the records, with the `directives` of GFF3 at its end.
    pub fn written(&self, is_reordered: bool, directives: &[u8]) -> Preamble {
        let mut preamble = self.preamble.clone();
        if let Some(bytes) = without_sam_order(&preamble.bytes).filter(|_| is_reordered) {
            preamble.bytes = bytes.into();
        }
        if !directives.is_empty() {
            let missing_end = std::mem::take(&mut preamble.missing_end);
            preamble.bytes = [&preamble.bytes, missing_end, directives].concat().into();
        }
        preamble
    }

    /// Notes that a later file's lines on top are not ours, line ends and blank lines aside. If the
    /// job `writes` ours, it stops at a definition that they lack.
    pub fn compare(
        &self,
        sample: &Sample,
        layout: &Layout,
        writes: bool,
        doubts: &Doubts,
    ) -> Result<()> {
        let lines = &sample.bytes[..layout.records_start];
        let ours =
            self.preamble.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.preamble.bytes);
        if lines.is_empty() || filled_lines(lines, 0).eq(filled_lines(ours, self.prefix_len)) {
            return Ok(());
        }
        let raise = |level, start, why| {
            doubts.raise_as(level, Doubt::DifferentPreambles, Some(&sample.locate(start)), why)
        };
        let first = &self.file;
        let defined: HashSet<_> = filled_lines(ours, 0).filter_map(definition).collect();
        let mut start = 0;
        for line in sample.ends.lines(lines).filter(|_| writes) {
            if definition(sample.ends.text(line)).is_some_and(|name| !defined.contains(name)) {
                let cause =
                    format!("{first} lacks this line, and only its header would be written");
                let why = Error::bad_input(cause)
                    .note("give the files one header that has all such lines");
                return raise(Level::Error, start, why);
            }
            start += line.len();
        }
        let cause = format!(
            "the lines above the records differ from those of {first}, which alone are kept"
        );
        raise(Level::Note, 0, Error::bad_input(cause))
    }
}

/// What a line of a VCF or SAM header defines for the records, without its remarks.
fn definition(line: &[u8]) -> Option<&[u8]> {
    const STARTS: [&str; 6] = ["##contig=", "##INFO=", "##FORMAT=", "##FILTER=", "@SQ\t", "@RG\t"];
    STARTS.iter().find(|start| line.starts_with(start.as_bytes()))?;
    let remarks = memchr::memmem::find(line, b",Description=");
    let remarks = remarks.or_else(|| memchr::memchr_iter(b'\t', line).nth(2));
    Some(&line[..remarks.unwrap_or(line.len())])
}

/// The header of a SAM file that no longer claims an order, which other tools would trust. `None`
/// for any other preamble.
fn without_sam_order(preamble: &[u8]) -> Option<Vec<u8>> {
    let rest = preamble.strip_prefix(b"@HD\t")?;
    let (line, rest) = rest.split_at(memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len()));
    let fields = line.split(|&byte| byte == b'\t').filter_map(|field| match field {
        [b'S', b'O', b':', ..] => Some(&b"SO:unknown"[..]),
        // The grouping and the sub-sorting go with the order.
        [b'G', b'O', b':', ..] | [b'S', b'S', b':', ..] => None,
        _ => Some(field),
    });
    Some([b"@HD\t", &Vec::from_iter(fields).join(&b'\t')[..], rest].concat())
}

/// The parts of `text` with `prefix` before each of its lines.
pub fn prefixed<'a>(
    text: &'a [u8],
    prefix: &'a [u8],
    ends: LineEnds,
) -> impl Iterator<Item = &'a [u8]> {
    ends.lines(text).flat_map(move |line| [prefix, line])
}

fn filled_lines(text: &[u8], skipped: usize) -> impl Iterator<Item = &[u8]> {
    let lines = text.split(|byte| matches!(byte, b'\r' | b'\n' | 0));
    lines.filter_map(move |line| line.get(skipped..)).filter(|line| !line.is_empty())
}
