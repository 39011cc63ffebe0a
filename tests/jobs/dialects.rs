//! Other quotes, escapes and line ends against the `csv` crate, and whole lines against a plain sort.

use fastrand::Rng;
use tiersort::twins::{Trickle, outcome, plain, tiny};
use tiersort::{Doubt, ErrorKind, Format, Input, Order};

use super::{every_way, pick};

/// How a table is written.
#[derive(Clone, Copy, Debug)]
struct Style {
    separator: u8,
    /// `None` for tsv.
    quote: Option<u8>,
    escape: Option<u8>,
    line_end: &'static [u8],
}

impl Style {
    fn random(rng: &mut Rng) -> Self {
        let quote = pick(rng, &[Some(b'"'), Some(b'\''), Some(b'~'), None]);
        let escapes =
            [Some(b'\\'), Some(b'^'), quote.or(Some(b'\\')), quote.xor(quote.or(Some(b'^')))];
        Self {
            separator: pick(rng, b",;\t"),
            quote,
            escape: pick(rng, &escapes),
            line_end: pick(rng, &[&b"\n"[..], b"\n", b"\r\n", b"\r", b"\0"]),
        }
    }

    fn order(self, key: &str) -> Order {
        let mut order = Order::new([key.parse().unwrap()])
            .format(if self.quote.is_some() { Format::Csv } else { Format::Tsv })
            .delimiter(self.separator)
            .zero_terminated(self.line_end == b"\0")
            .header(false);
        if let Some(quote) = self.quote {
            order = order.quote(quote);
        }
        if let Some(escape) = self.escape {
            order = order.escape(escape);
        }
        order
    }

    /// Writes `value` in one of the ways that there are. The `csv` crate knows escapes only inside
    /// quotes, so for it every cell is quoted.
    fn write_cell(self, value: &[u8], for_crate: bool, rng: &mut Rng, row: &mut Vec<u8>) {
        let escape = self.escape.filter(|_| self.escape != self.quote);
        let quote = self.quote.filter(|_| for_crate || escape.is_none() || rng.bool());
        row.extend(quote);
        for &byte in value {
            let is_mark = Some(byte) == escape || byte == self.quote.unwrap_or(b'"');
            let ends_cell = byte == self.separator || b"\r\n\0".contains(&byte);
            if Some(byte) == quote && (escape.is_none() || rng.bool()) {
                row.push(byte);
            } else if is_mark || (ends_cell && quote.is_none()) || rng.u8(..8) == 0 {
                row.extend(escape);
            }
            row.push(byte);
        }
        row.extend(quote);
    }

    /// Rows of three cells, each with the value of its second.
    fn rows(self, count: usize, for_crate: bool, rng: &mut Rng) -> Vec<(Vec<u8>, Vec<u8>)> {
        let mut rows = Vec::new();
        for number in 0..count {
            let values = [random_value(rng), random_value(rng)];
            let mut row = number.to_string().into_bytes();
            for value in &values {
                row.push(self.separator);
                self.write_cell(value, for_crate, rng, &mut row);
            }
            row.extend(self.line_end);
            rows.push((values[0].clone(), row));
        }
        rows
    }

    /// The rows of `file` as the `csv` crate reads them, each with the value of its second cell.
    fn read_with_crate(self, file: &[u8]) -> Vec<(Vec<u8>, Vec<u8>)> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .delimiter(self.separator)
            .quote(self.quote.unwrap())
            .escape(self.escape.filter(|_| self.escape != self.quote))
            .terminator(csv::Terminator::Any(*self.line_end.last().unwrap()))
            .from_reader(file);
        let mut rows = Vec::new();
        let mut record = csv::ByteRecord::new();
        let mut start = 0;
        while reader.read_byte_record(&mut record).unwrap() {
            let end = reader.position().byte() as usize;
            rows.push((record[1].to_vec(), file[start..end].to_vec()));
            start = end;
        }
        rows
    }
}

/// It does not end in CR, which an escape would join with the LF after it.
fn random_value(rng: &mut Rng) -> Vec<u8> {
    let pieces = [
        "a",
        "b",
        "cdefghijklmnop",
        ",",
        ";",
        "\t",
        "\"",
        "'",
        "~",
        "\\",
        "^",
        " ",
        "\n",
        "\r\n",
        "\ra",
        "a\0a",
    ];
    (0..rng.usize(..6)).flat_map(|_| pick(rng, &pieces).bytes()).collect()
}

fn joined(rows: &[(Vec<u8>, Vec<u8>)]) -> Vec<u8> {
    rows.iter().flat_map(|(_, row)| row).copied().collect()
}

fn sorted(mut rows: Vec<(Vec<u8>, Vec<u8>)>) -> Vec<u8> {
    let trimmed =
        |value: &[u8]| str::from_utf8(value).unwrap().trim_matches([' ', '\t', '\r']).to_owned();
    rows.sort_by_key(|(value, _)| trimmed(value));
    joined(&rows)
}

#[test]
fn quotes_and_escapes_read_as_in_the_csv_crate_at_every_chunk_size() {
    let mut rng = Rng::with_seed(30);
    for _ in 0..6 {
        let mut style = Style::random(&mut rng);
        style.quote = style.quote.or(Some(b'\''));
        let file = joined(&style.rows(12, true, &mut rng));
        let expected = sorted(style.read_with_crate(&file));
        let order = style.order("2");
        for chunk in 16..80 {
            let options = tiny(1 + chunk % 2, chunk, 1 << 20).allow(Doubt::OtherQuoting);
            let input = Input::reader("in", Trickle(&file));
            let (output, ..) =
                outcome(|out| tiersort::sort(&order, [input], out, &options)).unwrap();
            assert_eq!(output, expected, "{style:?} in chunks of {chunk}: {}", file.escape_ascii());
        }
    }
}

#[test]
fn known_cells_come_back_from_every_dialect() {
    let mut rng = Rng::with_seed(31);
    for _ in 0..30 {
        let style = Style::random(&mut rng);
        let rows = style.rows(rng.usize(2..60), false, &mut rng);
        let files = [joined(&rows)];
        let order = style.order("2");
        let (output, ..) = every_way(
            &files,
            &mut rng,
            |options| options,
            |inputs, out, options| tiersort::sort(&order, inputs, out, options),
        )
        .unwrap();
        assert_eq!(output, sorted(rows), "{style:?}: {}", files[0].escape_ascii());
    }
}

#[test]
fn a_label_reads_back_as_itself() {
    let mut rng = Rng::with_seed(32);
    for _ in 0..60 {
        let style = Style { line_end: b"\n", ..Style::random(&mut rng) };
        let label = format!("<{}>", String::from_utf8(random_value(&mut rng)).unwrap());
        let mut file = b"1".to_vec();
        for value in [b"k", b"z"] {
            file.push(style.separator);
            style.write_cell(value, false, &mut rng, &mut file);
        }
        let sort = |order: &Order, file: &[u8]| {
            let input = Input::reader("in", Trickle(file));
            let options = plain().allow(Doubt::LineEnds).allow(Doubt::OtherQuoting);
            outcome(|out| tiersort::sort(order, [input], out, &options)).unwrap().0
        };
        let labelled = sort(&style.order("2=k").relabel([&label]), &file);
        let tier: String = label.chars().flat_map(|c| ['\\', c]).collect();
        let restored = sort(&style.order(&format!("2={tier}")).relabel(["k"]), &labelled);
        assert_eq!(sort(&style.order("3=z"), &restored), restored, "{style:?}: {label:?}");
    }
}

/// Any bytes, cut into lines at `end`.
fn random_lines(rng: &mut Rng, end: u8) -> Vec<Vec<u8>> {
    let mut lines = Vec::new();
    for _ in 0..rng.usize(..200) {
        let mut line = vec![b'a'; pick(rng, &[0, 0, 7, 40])];
        for _ in 0..rng.usize(..4) {
            line.push(if rng.bool() {
                pick(rng, b"\0\x01\x02\t\n\r \"#,a\xff")
            } else {
                rng.u8(..)
            });
        }
        line.retain(|&byte| byte != end);
        lines.push(line);
    }
    // No byte-order mark or codec's signature starts so.
    lines.insert(0, b"first line".into());
    lines
}

fn ended(lines: &[Vec<u8>], end: u8) -> Vec<u8> {
    lines.iter().flat_map(|line| line.iter().copied().chain([end])).collect()
}

#[test]
fn whole_lines_of_any_bytes_sort_merge_and_check_as_a_plain_sort_has_them() {
    let mut rng = Rng::with_seed(33);
    for case in 0..16 {
        let [unique, reverse, nul_ended, lacks_last_end] = [1, 2, 4, 8].map(|bit| case & bit != 0);
        let end = if nul_ended { 0 } else { b'\n' };
        let order = Order::new([]).unique(unique).reverse(reverse).zero_terminated(nul_ended);
        let plainly_sorted = |mut lines: Vec<Vec<u8>>| {
            let key = |line: &[u8]| {
                line.strip_suffix(b"\r").filter(|_| !nul_ended).unwrap_or(line).to_vec()
            };
            lines.sort_by(|a, b| if reverse { key(b).cmp(&key(a)) } else { key(a).cmp(&key(b)) });
            if unique {
                lines.dedup_by_key(|line| key(line));
            }
            ended(&lines, end)
        };
        let parts = [random_lines(&mut rng, end), random_lines(&mut rng, end)];
        let expected = plainly_sorted(parts.concat());

        let mut files = parts.each_ref().map(|lines| ended(lines, end));
        if lacks_last_end
            && !matches!(files[0][..], [.., b'\0' | b'\n' | b'\r', _])
            && parts[0].len() > 1
        {
            files[0].pop();
        }
        let sorted = every_way(
            &files,
            &mut rng,
            |options| options,
            |inputs, out, options| tiersort::sort(&order, inputs, out, options),
        );
        assert_eq!(sorted.unwrap().0, expected, "sort, case {case}");

        let runs = parts.map(plainly_sorted);
        let merged = every_way(
            &runs,
            &mut rng,
            |options| options,
            |inputs, out, options| tiersort::merge(&order, inputs, out, options),
        );
        assert_eq!(merged.unwrap().0, expected, "merge, case {case}");

        let check = |file: &[u8]| {
            let input = Input::reader("in", Trickle(file));
            tiersort::check(&order, [input], &tiny(2, 64, 1000)).err().map(|error| error.kind())
        };
        assert_eq!(check(&expected), None, "check, case {case}");
        assert_eq!(check(&expected.repeat(2)), Some(ErrorKind::OutOfOrder), "check, case {case}");
    }
}
