//! `invite` and `class`.

use crate::twins::compare;

pub fn tasks(data: &[u8]) {
    compare(data, |input, out, options| crate::invite([input], out, options));
    compare(data, |input, out, options| crate::class([input], out, options));
}
