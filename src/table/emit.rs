//! What a job wants of a table.

use super::order::Order;
use super::sample::Purpose;
use crate::record::Shuffle;

/// What a job wants of each record beside its key.
#[derive(Clone, Copy, Default)]
pub struct Emit {
    pub payload: Payload,
    pub purpose: Purpose,
    /// Present if each key starts with a hash.
    pub shuffle: Option<Shuffle>,
    /// How many keys make a group. Unless that is none, a key ends in their length, as a big-endian
    /// `u32`, which changes no order. A lone key that lists tiers needs no length.
    pub group_keys: usize,
    /// Whether the inputs are to be in order already.
    pub is_sorted: bool,
    /// Whether the records are written as they are read, and so after all that stays on top.
    pub is_filter: bool,
    /// Whether keys are matched with those of another table, so that no record may be its own key.
    pub has_full_keys: bool,
    /// Whether the records go to several files.
    pub is_split: bool,
    /// Whether each group gets a file, so that there may not be too many.
    pub limits_values: bool,
    /// Whether the records may leave in another order than they came in.
    pub reorders: bool,
    /// Whether the keys themselves are written, so that none may be empty.
    pub shows_keys: bool,
    /// Whether only one of the records with equal keys is written.
    pub drops_repeats: bool,
    /// Whether a record whose keys are all empty is no repeat. Its place in the input then follows
    /// its keys, so that the engine finds no other equal to it.
    pub keeps_empty_keys: bool,
}

impl Emit {
    /// For a job that writes the records in `order`.
    pub fn records(order: &Order) -> Self {
        Self {
            group_keys: if order.limit_per_tier.is_some() { order.group_keys() } else { 0 },
            drops_repeats: order.unique,
            reorders: true,
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Payload {
    #[default]
    Record,
    Nothing,
    /// The keys' values, each behind its length as a little-endian `u32`.
    Values,
    /// A [`GroupName`](crate::record::GroupName) for each key of the group, and the record. Where
    /// a lone key lists tiers, it is the record alone.
    NamedRecord,
}
