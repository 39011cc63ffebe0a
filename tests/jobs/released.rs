//! What users have stored with a released version.

use tiersort::{Input, Options, Order, Output};

#[test]
fn a_tier_file_of_version_1_opens_whole() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/released/tiers-v1.txt");
    let escaped: String = path.chars().flat_map(|c| ['\\', c]).collect();
    let order = Order::new([format!("k=@{escaped}").parse().unwrap()]);
    let input = Input::reader("in", "n,k\n1,chr10\n2,*\n3,élevé\n4,chr2\n".as_bytes());
    let mut out = Vec::new();
    let report =
        tiersort::sort(&order, [input], Output::writer(&mut out), &Options::new()).unwrap();
    assert_eq!(String::from_utf8(out).unwrap(), "n,k\n4,chr2\n3,élevé\n2,*\n1,chr10\n");
    let labels: Vec<_> = report.tiers.iter().map(|(label, _)| label).collect();
    assert_eq!(labels, ["chr2", "Élevé", "*", "a|b", r"@c\d", "# not a comment", "chr10"]);
}
