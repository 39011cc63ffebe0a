//! The command line in the library's terms.

use std::path::PathBuf;

use tiersort::{Compression, Decimal, Format, Input, Options, Order, Output};

use super::args::{
    CheckArgs, CompressionName, CountArgs, DecimalName, FormatName, RecordArgs, RunArgs, SortArgs,
    SplitArgs, TableArgs, TierArgs, WriteArgs,
};

/// Splits at commas. A backslash makes the next character literal.
fn parse_labels(text: &str) -> Vec<String> {
    let (mut labels, mut label, mut chars) = (Vec::new(), String::new(), text.chars());
    while let Some(c) = chars.next() {
        match c {
            ',' => labels.push(std::mem::take(&mut label)),
            '\\' => label.push(chars.next().unwrap_or(c)),
            _ => label.push(c),
        }
    }
    labels.push(label);
    labels
}

/// Calls a builder's method if there is a value for it.
trait With: Sized {
    fn with<V>(self, value: Option<V>, set: impl FnOnce(Self, V) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl With for Order {}
impl With for Options {}

impl TableArgs {
    fn order(&self) -> tiersort::Result<Order> {
        let keys = self.key.iter().map(|key| key.parse()).collect::<tiersort::Result<Vec<_>>>()?;
        let format = self.format.map(|name| match name {
            FormatName::Csv => Format::Csv,
            FormatName::Tsv => Format::Tsv,
            FormatName::Words => Format::Words,
            FormatName::Jsonl => Format::Jsonl,
        });
        let decimal = self.decimal.map(|name| match name {
            DecimalName::Point => Decimal::Point,
            DecimalName::Comma => Decimal::Comma,
        });
        Ok(self
            .missing
            .iter()
            .fold(Order::new(keys), Order::missing)
            .with(self.zone.as_ref(), Order::zone)
            .with(self.year.as_ref(), Order::year)
            .with(self.locale.as_ref(), Order::locale)
            .with(format, Order::format)
            .with(self.delimiter, Order::delimiter)
            .with((self.header || self.no_header).then_some(self.header), Order::header)
            .with(self.record_start.as_ref(), Order::record_start)
            .with(decimal, Order::decimal)
            .with(self.date_format.as_ref(), Order::date_format))
    }
}

impl TierArgs {
    fn apply(&self, order: Order) -> Order {
        order
            .unique(self.unique)
            .with(self.relabel.as_deref().map(parse_labels), Order::relabel)
            .with(self.limit_per_tier, Order::limit_per_tier)
    }
}

impl SortArgs {
    pub fn order(&self) -> tiersort::Result<Order> {
        self.table.order().map(|order| self.tiers.apply(order))
    }
}

impl CheckArgs {
    pub fn order(&self) -> tiersort::Result<Order> {
        self.table.order().map(|order| order.unique(self.unique))
    }
}

impl CountArgs {
    pub fn order(&self) -> tiersort::Result<Order> {
        Ok(self.table.order()?.with(self.top, Order::top))
    }
}

impl SplitArgs {
    pub fn order(&self) -> tiersort::Result<Order> {
        self.table.order().map(|order| self.tiers.apply(order))
    }

    pub fn options(&self) -> Options {
        self.records.options()
    }
}

impl RecordArgs {
    fn options(&self) -> Options {
        let compression = self.compress.map(|name| match name {
            CompressionName::Gzip => Compression::Gzip,
            CompressionName::Zstd => Compression::Zstd,
        });
        Options::new()
            .with(self.limit, Options::limit)
            .with(compression, Options::compress)
            .with(self.compress_level, Options::compress_level)
    }
}

impl WriteArgs {
    pub fn options(&self) -> Options {
        self.records
            .options()
            .keyed(self.keyed)
            .with(self.shard.map(|nth| nth.get() - 1), Options::shard)
    }

    /// Whether the records go to standard output, or to a device that may be the same terminal.
    pub fn prints(&self) -> bool {
        let is_device = |path: &PathBuf| path.metadata().is_ok_and(|it| !it.is_file());
        self.output.as_ref().is_none_or(|path| path == "-" || is_device(path))
    }

    pub fn output(&self) -> Output<'static> {
        self.output.as_ref().filter(|path| *path != "-").map_or_else(Output::stdout, Output::path)
    }
}

impl RunArgs {
    pub fn apply(&self, options: Options) -> tiersort::Result<Options> {
        Ok(options
            .with(self.memory.as_deref().map(tiersort::parse_memory).transpose()?, Options::memory)
            .with(self.threads, Options::threads)
            .with(self.temp_dir.as_ref(), Options::temp_dir)
            .with(self.skip, Options::skip)
            .with(self.rejects.as_ref(), Options::rejects))
    }

    pub fn reads_stdin(&self) -> bool {
        self.files.is_empty() || self.files.iter().any(|path| path == "-")
    }

    pub fn inputs(&self) -> Vec<Input<'static>> {
        let input = |path: &PathBuf| if path == "-" { Input::stdin() } else { Input::path(path) };
        if self.files.is_empty() {
            vec![Input::stdin()]
        } else {
            self.files.iter().map(input).collect()
        }
    }
}
