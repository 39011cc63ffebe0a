//! Once a record: from its cells to its key and the bytes to write.
//!
//! A [`TableScanner`] reads the chunks of one file by its plan. Its loop over the records is in
//! `separated` for csv and tsv, and in `records` for the other formats. Both offer each record to a
//! `fast_` path first, and give the rest to the `RowEncoder` of `encoder`.

mod banner;
mod choice;
mod encoder;
mod fast_choice;
mod fast_key;
mod fast_lines;
mod fast_records;
mod fast_rows;
mod first_keys;
mod key_writer;
mod payload;
mod records;
mod row_filter;
mod scanner;
mod separated;
mod short_item;

pub use scanner::TableScanner;
