//! Tables written from a known truth, and read with no flag but the keys: the output is exact or
//! the run stops, and the flags of `inspect` give the same bytes.

use fastrand::Rng;
use tiersort::{Decimal, Doubt, Input, Options, Order, Output, Result};

use super::pick;

const NAMES: [&str; 5] = ["id", "level", "cost", "owner", "note"];
const TIERS: [&str; 3] = ["high", "medium", "low"];
const COMMENTS: [&str; 3] = ["# made by hand", "# level: cost, owner", "## a;b|c \"d"];
const PLAIN_TITLES: [&str; 2] = ["Findings 2024", "Report"];
const TRICKY_TITLES: [&str; 3] = ["Findings by level", "cost", "Sorted by owner and cost"];
const PLAIN_TEXTS: [&str; 6] = ["db", "web-2", "Ann", "x", "mail", "zeta"];
const TRICKY_TEXTS: [&str; 17] = [
    "Lee, Al",
    "a;b;c",
    "x|y",
    "two words",
    "5\" nail",
    "say \"high\"",
    "level",
    "cost",
    "owner",
    "high",
    "low 7",
    "Total",
    "1,5",
    "id,level,cost",
    "see:\nid|level|cost|owner\n7|high|1|b\n8|low|2|a\n9|high|3|c\n6|low|4|d",
    "10:00 high 3 a\n10:01 low 4 b\n10:02 high 5 c\n10:03 low 6 d",
    "cost\tlevel\towner\n1\thigh\tb\n2\tlow\ta\n3\thigh\tc",
];

struct Record {
    tier: usize,
    cost: u32,
    owner: &'static str,
    text: String,
}

struct Table {
    preamble: String,
    has_header: bool,
    records: Vec<Record>,
    footer: String,
}

/// How a table's rows are written.
struct Style {
    /// A space stands for words.
    separator: &'static str,
    end: &'static str,
    quotes_all: bool,
    /// The least width of a cell, in words.
    padding: usize,
}

impl Style {
    fn is_words(&self) -> bool {
        self.separator == " "
    }

    fn cell(&self, text: &str) -> String {
        if self.is_words() {
            format!("{text:0$}", self.padding)
        } else if self.quotes_all || text.contains(['"', '\n']) || text.contains(self.separator) {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            text.into()
        }
    }

    fn row(&self, cells: &[&str]) -> String {
        let cells: Vec<_> = cells.iter().map(|text| self.cell(text)).collect();
        self.line(cells.join(self.separator).trim_end_matches(' '))
    }

    fn line(&self, text: &str) -> String {
        format!("{text}{}", self.end)
    }

    /// `tricky` in ten are. Words cannot hold a line end, nor spaces before the last column.
    fn text(&self, rng: &mut Rng, tricky: u8, is_last: bool) -> &'static str {
        let text = pick(rng, &TRICKY_TEXTS);
        let breaks_words = text.contains('\n') || (text.contains(' ') && !is_last);
        if rng.u8(..10) >= tricky || (self.is_words() && breaks_words) {
            return pick(rng, &PLAIN_TEXTS);
        }
        text
    }
}

/// A plain table has a header, and nothing in or around it that could mislead.
fn table(rng: &mut Rng, is_plain: bool) -> Table {
    let style = Style {
        separator: pick(rng, &[",", ",", ";", "|", "\t", " "]),
        end: pick(rng, &["\n", "\n", "\r\n", "\r"]),
        quotes_all: rng.u8(..5) == 0,
        padding: pick(rng, &[0, 14]),
    };
    let tricky = if is_plain { 0 } else { pick(rng, &[1, 3, 10]) };
    let mut records = Vec::new();
    for id in 1..=pick(rng, &[3, 4, 12, 40]) {
        let tier = rng.usize(..3);
        let cost = rng.u32(..500);
        let owner = style.text(rng, tricky, false);
        let note = style.text(rng, tricky, true);
        let text = style.row(&[&id.to_string(), TIERS[tier], &cost.to_string(), owner, note]);
        records.push(Record { tier, cost, owner, text });
    }

    let has_header = is_plain || rng.u8(..4) > 0;
    let mut preamble = String::new();
    for _ in 0..rng.usize(..3) {
        preamble += &style.line(pick(rng, &COMMENTS));
    }
    for _ in 0..rng.usize(..3) {
        let title = if is_plain { pick(rng, &PLAIN_TITLES) } else { pick(rng, &TRICKY_TITLES) };
        let is_padded = rng.bool();
        preamble +=
            &if is_padded { style.row(&[title, "", "", "", ""]) } else { style.line(title) };
    }
    if has_header {
        preamble += &style.row(&NAMES);
    }

    let mut footer = String::new();
    if !is_plain && rng.u8(..8) == 0 {
        footer += &style.row(&["Total", "", "9000", "", ""]);
    }
    if !is_plain && rng.u8(..8) == 0 {
        footer += &style.line("Source: our own scans");
    }
    Table { preamble, has_header, records, footer }
}

impl Table {
    fn bytes(&self) -> Vec<u8> {
        let records: String = self.records.iter().map(|record| &*record.text).collect();
        format!("{}{records}{}", self.preamble, self.footer).into()
    }

    /// Draws keys, and puts the records in their order.
    fn sort(&mut self, rng: &mut Rng) -> Order {
        let column = |index: usize| {
            if self.has_header { NAMES[index].to_owned() } else { (index + 1).to_string() }
        };
        let keys = match rng.usize(..5) {
            0 => vec![format!("{}=high,medium,low", column(1))],
            1 => vec![format!("{}=high,medium,*", column(1))],
            2 => vec![format!("{}:num", column(2))],
            3 => vec![column(3)],
            _ => vec![format!("{}=high,medium,*", column(1)), column(3)],
        };
        let by_cost = keys[0].ends_with(":num");
        let by_tier = keys[0].contains('=');
        let by_owner = keys.contains(&column(3));
        self.records.sort_by_key(|record| {
            (
                by_tier.then_some(record.tier),
                by_cost.then_some(record.cost),
                by_owner.then_some(record.owner),
            )
        });
        Order::new(keys.iter().map(|key| key.parse().unwrap()))
    }
}

fn options() -> Options {
    Options::new().memory(16 << 20).threads(1)
}

fn sort(order: &Order, input: &[u8], options: &Options) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    tiersort::sort(order, [Input::reader("in", input)], Output::writer(&mut out), options)?;
    Ok(out)
}

/// `order` under the flags that `inspect` prints.
fn pinned(mut order: Order, input: &[u8]) -> Order {
    let mut text = Vec::new();
    tiersort::inspect(&order, [Input::reader("in", input)], Output::writer(&mut text), &options())
        .unwrap();
    let text = String::from_utf8(text).unwrap();
    let mut words = text.split_once("flags:").unwrap().1.split_whitespace();
    while let Some(flag) = words.next() {
        if flag == "--no-header" {
            order = order.header(false);
            continue;
        }
        let value = words.next().unwrap().trim_matches('\'');
        match flag {
            "--format" => order = order.format(value.parse().unwrap()),
            "-d" => {
                order = order.delimiter(if value == "tab" { b'\t' } else { value.as_bytes()[0] })
            }
            "--header-lines" => order = order.header_lines(value.parse().unwrap()),
            "--decimal" => order = order.decimal(value.parse::<Decimal>().unwrap()),
            _ => panic!("{text}"),
        }
    }
    order
}

#[test]
fn a_table_is_read_exactly_or_refused() {
    let mut exact = 0;
    let seeds = std::env::var("TIERSORT_SEEDS").map_or(400, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let mut table = table(rng, false);
        let input = table.bytes();
        let order = table.sort(rng);
        let context = format!(
            "seed {seed}, {order:?}\n{}",
            String::from_utf8_lossy(&input).replace('\r', "\r\n")
        );
        let Ok(out) = sort(&order, &input, &options()) else { continue };
        assert!(out == table.bytes(), "wrong: {context}\n{}", String::from_utf8_lossy(&out));
        exact += 1;

        let again = sort(&pinned(order, &input), &input, &options());
        assert!(
            again.unwrap_or_else(|error| panic!("{error}: {context}")) == out,
            "other bytes when pinned: {context}"
        );
    }
    // Refusing everything would be no answer.
    assert!(2 * exact > seeds, "only {exact} of {seeds} were exact");
}

#[test]
fn a_plain_table_raises_no_doubt() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let mut table = table(rng, true);
        let input = table.bytes();
        let order = table.sort(rng);
        let context =
            format!("seed {seed}\n{}", String::from_utf8_lossy(&input).replace('\r', "\r\n"));
        let sorted = sort(&order, &input, &options().strict(true));
        assert!(
            sorted.unwrap_or_else(|error| panic!("{error}: {context}")) == table.bytes(),
            "{context}"
        );
    }
}

#[test]
fn the_end_of_a_table_is_judged_alike_wherever_chunks_end() {
    const LAST_ROWS: [&str; 8] = [
        "Total,9,1",
        "max,5,1",
        "b,2,1",
        "End,,",
        "Made by us",
        "",
        "min,x,1",
        "c,3,\"\nTotal,4\"",
    ];
    let mut rng = Rng::with_seed(41);
    let order = super::order(&["n:num"]);
    let mut warned = 0;
    for _ in 0..60 {
        let mut table = "id,n,m\n".to_owned() + &"a,1,1\n".repeat(rng.usize(200..220));
        for _ in 0..rng.usize(..30) {
            let is_aside = rng.u8(..4) > 0;
            table += if is_aside { "max,5,1" } else { pick(&mut rng, &LAST_ROWS) };
            table += "\n";
        }
        let is_strict = rng.bool();
        let adjust = |options: Options| {
            let options = options.strict(is_strict).allow(Doubt::RaggedRow);
            if cfg!(unix) { options.rejects("/dev/null") } else { options }
        };
        let sort = |inputs: Vec<Input>, output: Output, options: &Options| {
            tiersort::sort(&order, inputs, output, options)
        };
        let said = match super::every_way(&[table.into()], &mut rng, adjust, sort) {
            Ok((_, _, warnings)) => warnings.concat(),
            Err(error) => error,
        };
        warned += usize::from(said.contains("total-row"));
    }
    assert!((5..55).contains(&warned), "{warned}");
}
