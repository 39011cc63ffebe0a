//! Names from tiers' labels and values, which may be anything. A folder's has no extension.

const MAX_LABEL_LEN: usize = 100;
/// In bytes, on all common file systems.
const MAX_NAME_LEN: usize = 255;

/// The name for the listed tier at `rank` among `count`. Names sort as the tiers do.
pub fn of_listed(rank: usize, count: usize, label: &str, extension: Option<&str>) -> String {
    let digits = count.to_string().len();
    ended(format!("{:0digits$}-{}", rank + 1, safe_label(label)), extension)
}

/// Without an extension, a `=` would pass for a partition of Hive, `._COPYING_` would hide the
/// folder from whatever reads it, and Windows would drop a last dot or space.
fn ended(stem: String, extension: Option<&str>) -> String {
    if let Some(extension) = extension {
        return format!("{stem}.{extension}");
    }
    let mut name = stem.replace('=', "%3D");
    if (name.ends_with(['.', ' ']) || name.ends_with("._COPYING_"))
        && let Some(last) = name.pop()
    {
        name += &format!("%{:02X}", last as u8);
    }
    name
}

/// Letters and digits of any script stay; nothing is left that a path or a shell would act on.
fn safe_label(label: &str) -> String {
    let safe = |c: char| if c.is_alphanumeric() || "-+.".contains(c) { c } else { '_' };
    let mut name = label.chars().map(safe).collect::<String>().replace("..", "__");
    name.truncate(name.floor_char_boundary(MAX_LABEL_LEN));
    if name.is_empty() { "empty".into() } else { name }
}

/// The name for the part with this `number`, of at least so many `digits`.
pub fn of_part(number: usize, digits: usize, extension: &str) -> String {
    format!("part-{number:0digits$}.{extension}")
}

/// The name for a tier that nobody listed. Unless it had to be cut, it decodes to the value.
pub fn of_value(value: &[u8], extension: Option<&str>) -> String {
    if value.is_empty() {
        return ended("%empty".into(), extension);
    }
    let mut encoded = percent_encode(value);
    if cfg!(windows) && is_device_name(&encoded) {
        encoded.replace_range(..1, &format!("%{:02X}", value[0]));
    }
    let name = ended(encoded, extension);
    if name.len() <= MAX_NAME_LEN {
        return name;
    }
    cut_name(&name, &ended(format!("{:016x}", hash(value)), extension))
}

/// The name for the file with this `number`, or its folder, whose value is like another's as far
/// as it has travelled with its records.
pub fn of_later_value(start: &[u8], number: usize, extension: Option<&str>) -> String {
    let ending = ended(format!("{:016x}-{number}", hash(start)), extension);
    cut_name(&ended(percent_encode(start), extension), &ending)
}

fn cut_name(encoded: &str, ending: &str) -> String {
    // No value encodes to `%-`, so a name that was cut is never that of a shorter value.
    let ending = format!("%-{ending}");
    let mut end = encoded.floor_char_boundary(MAX_NAME_LEN - ending.len());
    if let Some(escape) = encoded[..end].rfind('%')
        && escape + "%00".len() > end
    {
        end = escape;
    }
    format!("{}{ending}", &encoded[..end])
}

/// Whether Windows takes `name` for a device, as it does whatever extension follows.
fn is_device_name(name: &str) -> bool {
    let stem =
        name.split('.').next().unwrap_or_default().trim_end_matches(' ').to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "CONIN$", "CONOUT$", "PRN", "AUX", "NUL"].contains(&stem.as_str())
        || port.is_some_and(|port| port.chars().count() == 1 && "0123456789¹²³".contains(port))
}

/// Bytes that are not UTF-8 are encoded too, since not every system takes them in a name. A leading
/// `.` or `_` would hide the file from whatever reads the folder, and a `-` would make it a flag.
fn percent_encode(value: &[u8]) -> String {
    let mut name = String::new();
    let escapes =
        |bytes: &[u8]| bytes.iter().map(|byte| format!("%{byte:02X}")).collect::<String>();
    for chunk in value.utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control()
                || r#"%/\:*?"<>|"#.contains(c)
                || (name.is_empty() && "._-".contains(c))
            {
                name += &escapes(c.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                name.push(c);
            }
        }
        name += &escapes(chunk.invalid());
    }
    name
}

/// FNV-1a. Unlike the hashers of our tables, it is the same in every version and on every machine.
fn hash(bytes: &[u8]) -> u64 {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_become_harmless_names() {
        assert_eq!(of_listed(2, 10, "high", Some("csv")), "03-high.csv");
        assert_eq!(safe_label("../../x"), "______x");
        assert_eq!(safe_label("N/A $(x)\n"), "N_A___x__");
        assert_eq!(safe_label("élevé-1.5"), "élevé-1.5");
        assert_eq!(safe_label(""), "empty");
        assert_eq!(safe_label(&"太".repeat(200)).len(), 99);
    }

    #[test]
    fn values_are_percent_encoded() {
        let name = |value: &[u8]| of_value(value, Some("csv"));
        assert_eq!(name("São Tomé, v1.2".as_bytes()), "São Tomé, v1.2.csv");
        assert_eq!(
            [name(b".."), name(b"_a_"), name(b"-a-")],
            ["%2E..csv", "%5Fa_.csv", "%2Da-.csv"]
        );
        assert_eq!(name(br#"%/\:*?"<>|"#), "%25%2F%5C%3A%2A%3F%22%3C%3E%7C.csv");
        assert_eq!(name(b"a\0\n\x7f\xc2\x9b\xe9"), "a%00%0A%7F%C2%9B%E9.csv");
        assert_eq!([name(b""), name(b"%empty")], ["%empty.csv", "%25empty.csv"]);
    }

    #[test]
    fn the_names_of_devices_are_known() {
        for name in ["CON", "nul", "Aux.tar", "prn ", "COM1", "lpt²"] {
            assert!(is_device_name(name), "{name}");
        }
        for name in ["CONGO", "null", "COM", "COM12", "a.con"] {
            assert!(!is_device_name(name), "{name}");
        }
        assert_eq!(
            of_value(b"nul", Some("csv")),
            if cfg!(windows) { "%6Eul.csv" } else { "nul.csv" }
        );
    }

    #[test]
    fn a_long_name_is_cut_between_characters_and_keeps_values_apart() {
        assert_eq!(of_value(&[b'x'; 248], Some("csv.gz")), format!("{}.csv.gz", "x".repeat(248)));
        assert_eq!(hash(b"a"), 0xaf63_dc4c_8601_ec8c);
        for unit in ["x", "太", "/"] {
            for lead in ["", "a", "ab"] {
                let name = |last| {
                    of_value(format!("{lead}{}{last}", unit.repeat(248)).as_bytes(), Some("csv.gz"))
                };
                assert_ne!(name(1), name(2));
                assert!((253..=255).contains(&name(1).len()), "{}", name(1));
                assert!(name(1).contains(&(percent_encode(unit.as_bytes()) + "%-")), "{}", name(1));
            }
        }
    }
}
