//! zstd frames, with their windows charged to the budget.

use std::io::{self, BufRead, Read};

use zstd::zstd_safe::{self, DCtx, DParameter, InBuffer, OutBuffer, zstd_sys::ZSTD_ErrorCode};

use super::stream::{Lookahead, READ_BUFFER, damaged};
use crate::memory::{Budget, Reservation};

/// The largest window that the library takes on every platform, and on 64-bit ones.
const MAX_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };
const WINDOW_TOO_LARGE: usize =
    (ZSTD_ErrorCode::ZSTD_error_frameParameter_windowTooLarge as usize).wrapping_neg();

pub struct ZstdReader<'a> {
    compressed: Lookahead<'a>,
    context: DCtx<'static>,
    inside_frame: bool,
    memory: Reservation,
}

impl<'a> ZstdReader<'a> {
    pub fn new(compressed: Lookahead<'a>, budget: &Budget) -> io::Result<Self> {
        let mut context = DCtx::try_create().ok_or(io::ErrorKind::OutOfMemory)?;
        let window_log = budget.reservable().ilog2().min(MAX_WINDOW_LOG);
        context
            .set_parameter(DParameter::WindowLogMax(window_log))
            .map_err(|code| io::Error::other(zstd_safe::get_error_name(code)))?;
        let memory = budget.reserve("this file's zstd window");
        Ok(Self { compressed, context, inside_frame: false, memory })
    }
}

impl Read for ZstdReader<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let mut output = OutBuffer::around(target);
        while output.pos() == 0 && output.capacity() > 0 {
            let mut input = InBuffer::around(self.compressed.fill_buf()?);
            let ended = input.src.is_empty();
            if ended && !self.inside_frame {
                break;
            }
            let wanted = match self.context.decompress_stream(&mut output, &mut input) {
                Ok(wanted) => wanted,
                Err(WINDOW_TOO_LARGE) => return Err(io::Error::other(self.memory.refusal())),
                Err(code) => return Err(damaged("zstd", zstd_safe::get_error_name(code))),
            };
            let consumed = input.pos();
            self.compressed.consume(consumed);
            self.inside_frame = wanted > 0;
            self.memory.grow_to(self.context.sizeof() + READ_BUFFER).map_err(io::Error::other)?;
            if ended && self.inside_frame && output.pos() == 0 {
                return Err(damaged("zstd", "it ends inside a frame"));
            }
        }
        Ok(output.pos())
    }
}
