//! A job of cases.py through the library: `by_library COMMAND [--FLAG[=VALUE]]... FILE... > OUTPUT`

use std::error::Error;

use tiersort::{Input, Keep, Options, Order, Output};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let words = Vec::from_iter(std::env::args().skip(1));
    let (command, words) = words.split_first().ok_or("name a command")?;
    let flags = words.iter().filter_map(|word| word.strip_prefix("--"));
    let flags = Vec::from_iter(flags.map(|flag| flag.split_once('=').unwrap_or((flag, ""))));
    let inputs = words.iter().filter(|word| !word.starts_with("--")).map(Input::path);

    let keys = flags.iter().filter(|(flag, _)| *flag == "key").map(|(_, key)| key.parse());
    let mut order = Order::new(keys.collect::<tiersort::Result<Vec<_>>>()?);
    let (mut options, mut keep, mut folder) = (Options::new(), Keep::First, "");
    for &(flag, value) in &flags {
        match (flag, value) {
            ("key", _) => {}
            ("keep", "last") => keep = Keep::Last,
            ("into", _) => folder = value,
            ("allow", _) => options = options.allow(value.parse()?),
            ("compress", _) => options = options.compress(value.parse()?),
            ("encoding", _) => options = options.encoding(value),
            ("keyed", _) => options = options.keyed(true),
            ("limit", _) => options = options.limit(value.parse()?),
            ("memory", _) => options = options.memory(value.parse()?),
            ("rejects", _) => options = options.rejects(value),
            ("rows", _) => options = options.rows_per_part(value.parse()?),
            _ => order = with_flag(order, flag, value)?,
        }
    }

    let output = Output::stdout();
    match command.as_str() {
        "check" => tiersort::check(&order, inputs, &options),
        "class" => tiersort::class(inputs, output, &options),
        "count" => tiersort::count(&order, inputs, output, &options),
        "dedupe" => tiersort::dedupe(&order, keep, inputs, output, &options),
        "filter" => tiersort::filter(&order, inputs, output, &options),
        "invite" => tiersort::invite(inputs, output, &options),
        "merge" => tiersort::merge(&order, inputs, output, &options),
        "shuffle" => tiersort::shuffle(&order, 0, inputs, output, &options),
        "sort" => tiersort::sort(&order, inputs, output, &options),
        "split" => tiersort::split(&order, inputs, folder, &options),
        _ => return Err(format!("by_library.rs lacks the command {command}").into()),
    }?;
    Ok(())
}

fn with_flag(order: Order, flag: &str, value: &str) -> Result<Order> {
    Ok(match flag {
        "date-format" => order.date_format(value),
        "delimiter" => order.delimiter(value.as_bytes()[0]),
        "escape" => order.escape(value.as_bytes()[0]),
        "extract" => order.extract(value),
        "format" => order.format(value.parse()?),
        "grep" => order.grep(value),
        "in" => order.is_in(value),
        "limit-per-tier" => order.limit_per_tier(value.parse()?),
        "locale" => order.locale(value),
        "only" => order.condition(value.parse()?),
        "record-start" => order.record_start(value),
        "relabel" => order.relabel(value.split(',')),
        "reverse" => order.reverse(true),
        "since" => order.since(value),
        "top" => order.top(value.parse()?),
        "unique" => order.unique(true),
        "until" => order.until(value),
        "year" => order.year(value),
        "zero-terminated" => order.zero_terminated(true),
        "zone" => order.zone(value),
        _ => return Err(format!("by_library.rs lacks --{flag}").into()),
    })
}
