//! The names and values that `count` shows for a table's keys, and that `split` names its files by.

use std::sync::{Arc, OnceLock};

use crate::error::Result;
use crate::key::{Encoder, text};
use crate::memory::Buffer;
use crate::record::{GroupName, KeyColumns, Tiering};

/// A table fills it in when it has read everything. Clones share that.
#[derive(Clone, Default)]
pub struct CountedKeys(Arc<OnceLock<Settled>>);

struct Settled {
    names: Vec<Vec<u8>>,
    encoders: Vec<Encoder>,
    keys_tell_values: bool,
}

impl CountedKeys {
    pub fn settle(&self, names: Vec<Vec<u8>>, encoders: &[Encoder], keys_tell_values: bool) {
        self.0.get_or_init(|| Settled { names, encoders: encoders.into(), keys_tell_values });
    }

    /// Appends a [`GroupName`] for each of the keys in `group`, if the keys tell their values.
    pub fn write_group_names(&self, group: &[u8], out: &mut Buffer) {
        let Settled { encoders, keys_tell_values: true, .. } = self.settled() else { return };
        let mut end = 0;
        for encoder in encoders {
            if end == group.len() {
                break;
            }
            let key = &group[end..];
            GroupName::append(out, |out| {
                end += match encoder.tiers() {
                    Some(tiers) => {
                        let tiering = Tiering { count: tiers.count(), decides: false };
                        out.extend(&(tiering.rank(key) as u32).to_le_bytes());
                        tiering.key_len()
                    }
                    None => write_value_of_key(encoder, key, out.len() + GroupName::MAX_LEN, out),
                };
                end as u32
            });
        }
    }

    fn settled(&self) -> &Settled {
        self.0.get().expect("the table has finished")
    }
}

impl KeyColumns for CountedKeys {
    fn names(&self) -> Vec<&[u8]> {
        self.settled().names.iter().map(Vec::as_slice).collect()
    }

    fn values(
        &self,
        mut key: &[u8],
        mut payload: &[u8],
        scratch: &mut Buffer,
        take: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let Settled { encoders, keys_tell_values, .. } = self.settled();
        if *keys_tell_values || payload.is_empty() {
            return encoders.iter().try_for_each(|encoder| {
                scratch.clear();
                key = &key[write_value_of_key(encoder, key, usize::MAX, scratch)..];
                take(scratch)
            });
        }
        while let Some((len, rest)) = payload.split_first_chunk() {
            let value;
            (value, payload) = rest.split_at(u32::from_le_bytes(*len) as usize);
            take(value)?;
        }
        Ok(())
    }
}

/// Whether the values can be made from the keys. That needs no payload, and leaves the scan on its
/// fast path.
pub fn keys_tell_values(encoders: &[Encoder]) -> bool {
    encoders
        .iter()
        .all(|encoder| encoder.tiers().is_some() || encoder.holds_text() || encoder.is_bucket())
}

/// Appends the value that `key` starts with, and gives how much of `key` that was. Text is cut
/// where `out` has `most` bytes.
fn write_value_of_key(encoder: &Encoder, key: &[u8], most: usize, out: &mut Buffer) -> usize {
    match encoder.tiers() {
        _ if key.is_empty() => 0,
        Some(tiers) => {
            let tiering = Tiering { count: tiers.count(), decides: false };
            out.extend(tier_value(encoder, tiering.rank(key)));
            tiering.key_len()
        }
        None => encoder.write_bucket(key, out).unwrap_or_else(|| {
            let start = encoder.text_start(key);
            start
                + text::unescape(&key[start..], |piece| {
                    out.extend(&piece[..piece.len().min(most - out.len())])
                })
        }),
    }
}

/// What stands for the listed tier at `rank`.
pub fn tier_value(encoder: &Encoder, rank: usize) -> &[u8] {
    encoder.tiers().and_then(|tiers| tiers.first_value(encoder.rank(tiers, rank))).unwrap_or(b"*")
}
