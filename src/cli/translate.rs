//! The command line in the library's terms.

use std::path::PathBuf;

use tiersort::{Input, Options, Order, Output};

use super::args::{
    ChoiceArgs, InputArgs, RecordArgs, RunArgs, Share, TableArgs, TierArgs, UnsortedArgs, WriteArgs,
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

/// Calls a builder's method for each value, of which there may be none.
pub trait With: Sized {
    fn with<V>(
        self,
        values: impl IntoIterator<Item = V>,
        set: impl FnMut(Self, V) -> Self,
    ) -> Self {
        values.into_iter().fold(self, set)
    }
}

impl With for Order {}
impl With for Options {}

impl TableArgs {
    pub fn order(&self) -> tiersort::Result<Order> {
        let keys = self.key.iter().map(|key| key.parse()).collect::<tiersort::Result<Vec<_>>>()?;
        Ok(Order::new(keys)
            .reverse(self.reverse)
            .with(&self.extract, Order::extract)
            .with(&self.missing, Order::missing)
            .with(self.quote, Order::quote)
            .with(self.escape, Order::escape)
            .zero_terminated(self.zero_terminated)
            .with(self.header_lines, Order::header_lines)
            .with(&self.comment, Order::comment)
            .with(self.footer_start.as_ref(), Order::footer_start)
            .with(self.zone.as_ref(), Order::zone)
            .with(self.year.as_ref(), Order::year)
            .with(self.locale.as_ref(), Order::locale)
            .with(self.format, Order::format)
            .with(self.delimiter, Order::delimiter)
            .with((self.header || self.no_header).then_some(self.header), Order::header)
            .with(self.record_start.as_ref(), Order::record_start)
            .with(self.decimal, Order::decimal)
            .with(self.date_format.as_ref(), Order::date_format))
    }
}

impl ChoiceArgs {
    pub fn order(&self, table: &TableArgs) -> tiersort::Result<Order> {
        let only =
            self.only.iter().map(|text| text.parse()).collect::<tiersort::Result<Vec<_>>>()?;
        let order = table.order()?.with(only, Order::condition).with(&self.grep, Order::grep);
        Ok(order.with(&self.since, Order::since).with(&self.until, Order::until))
    }
}

impl TierArgs {
    pub fn apply(&self, order: Order) -> Order {
        order
            .unique(self.unique)
            .with_filename(self.with_filename)
            .with(self.relabel.as_deref().map(parse_labels), Order::relabel)
            .with(self.limit_per_tier, Order::limit_per_tier)
            .with(self.group, Order::group)
    }
}

impl UnsortedArgs {
    pub fn order(&self) -> tiersort::Result<Order> {
        Ok(self.choice.order(&self.table)?.with_filename(self.with_filename))
    }
}

impl RecordArgs {
    pub fn options(&self) -> Options {
        Options::new()
            .with(self.limit, Options::limit)
            .with(self.compress, Options::compress)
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
        let is_device = |path: &PathBuf| path.metadata().is_ok_and(|file| !file.is_file());
        self.output.as_ref().is_none_or(|path| path == "-" || is_device(path))
    }

    pub fn output(&self) -> Output<'static> {
        self.output.as_ref().filter(|path| *path != "-").map_or_else(Output::stdout, Output::path)
    }
}

impl RunArgs {
    pub fn apply(&self, options: Options) -> tiersort::Result<Options> {
        Ok(self
            .input
            .apply(options)?
            .with(self.threads, Options::threads)
            .with(self.temp_dir.as_ref(), Options::temp_dir)
            .with(self.rejects.as_ref(), Options::rejects)
            .with(self.max_rejects, |options, share| match share {
                Share::Count(count) => options.max_rejects(count),
                Share::Percent(percent) => options.max_rejects_percent(percent),
            })
            .strict(self.strict)
            .with(self.stats_file.as_ref(), Options::stats_file))
    }
}

impl InputArgs {
    pub fn apply(&self, options: Options) -> tiersort::Result<Options> {
        Ok(options
            .with(self.memory.as_deref().map(tiersort::parse_memory).transpose()?, Options::memory)
            .with(self.skip, Options::skip)
            .with(self.encoding.as_ref(), Options::encoding)
            .with(self.allow.iter().copied(), Options::allow))
    }

    pub fn reads_stdin(&self) -> bool {
        self.files.is_empty() || self.files.iter().any(|path| path == "-")
    }

    pub fn inputs(&self) -> Vec<Input<'static>> {
        let input = |path: PathBuf| if &path == "-" { Input::stdin() } else { Input::path(path) };
        if self.files.is_empty() {
            return vec![Input::stdin()];
        }
        let paths = self.files.iter().cloned();
        #[cfg(windows)]
        let paths = paths.flat_map(|path| super::wildcards::expand(&path));
        paths.map(input).collect()
    }
}
