use proptest::prelude::*;

use super::{folder, lines, open, policy, refusal};
use crate::message::tests::brief;
use crate::message::tests::random::{meaning, request, seeded};
use crate::response::{Case, Expectation};
use crate::suite::{Table, Vocabulary, read_value, write_table};
use crate::{DataType, Decision, Request, names};

fn read(table: impl AsRef<[u8]>) -> Vec<String> {
    lines(folder(&[("t.csv", table)]).path(), &["t.csv"])
}

fn case(id: &str, request: Request) -> Case {
    Case { id: id.into(), request, expected: Some(Expectation::decision(Decision::Deny)), place: None }
}

#[test]
fn a_table_gives_the_same_however_it_was_saved() {
    let clean = "id,role,action-id,expect\na,Nurse,read,Permit\nb,Läkare,,NotApplicable\n";
    let tabbed = format!("\u{feff}{}", clean.replace(',', "\t"));
    let utf16 = tabbed.encode_utf16().flat_map(u16::to_le_bytes);
    let texts = [
        clean.to_owned(),
        clean.trim_end().replace('\n', "\r"),
        format!("\u{feff}{}", clean.replace('\n', "\r\n").replace(',', ";")),
        format!("sep=|\n{}", clean.replace(',', "|")),
        format!("Access tests, for review\nNote,draft,,\n,,,\n\n{clean},,,\n# padded,,,\n# the end\n"),
        clean.replace(',', " , ").replace('\n', ",,\n"),
        clean.replace("Nurse,read", "\"Nurse\", \"read\"").replace("NotApplicable", "not applicable"),
        clean.replace("id,role,action-id,expect", "ID,Subject.Role,Action ID,Expected"),
        clean.replace("id,role", "id,urn:x:role"),
        clean.replace("\nb,", "\nid,role,action-id,expect\nb,"),
        clean.replace('\n', ",\"two\nlines\"\n").replacen("\"two\nlines\"", "comment", 1),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16.collect()]) {
        let expected = [
            "a subject.role='Nurse' action.action-id='read' -> Permit",
            "b subject.role='Läkare' -> NotApplicable",
        ];
        assert_eq!(read(&bytes), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn rows_know_their_lines_past_blank_lines_and_line_breaks_in_cells() {
    let table = "role,note\r\n\r\n\r\na,\"x\r\ny\"\r\n\"[\"\"b\"\",\"\" \"\"]\",\r\n";
    assert_eq!(read(table), ["t:4 subject.role='a'", "t:6 subject.role='b'|' '"]);
}

#[test]
fn a_lone_column_has_no_comments_or_repeated_headers() {
    assert_eq!(read("role\nrole\n#1\n"), ["t:2 subject.role='role'", "t:3 subject.role='#1'"]);
}

#[test]
fn a_table_can_be_read_without_a_policy() {
    let folder = folder(&[("t.csv", "Cases\nwho;verb\nStudent;Write\n")]);
    let table = Table::open(&folder.path().join("t.csv"), |name| name == "verb").unwrap();
    assert_eq!(table.header().cells().collect::<Vec<_>>(), ["who", "verb"]);
    assert_eq!(table.map(|row| row.unwrap().cell(1).to_owned()).collect::<Vec<_>>(), ["Write"]);
}

#[test]
fn what_is_wrong_or_ambiguous_is_refused_with_its_line() {
    for (table, expected) in [
        (&b""[..], "empty-file t.csv:1"),
        (b"role\n", "no-requests t.csv:1"),
        (b"\nid,rol\na,b", "unknown-attribute t.csv:2"),
        (b"id,urn:x:rol\na,b", "unknown-attribute t.csv:1"),
        (b"Nurse,read\nClerk,read", "unknown-attribute t.csv:1"),
        (b"role,\na,b", "ragged-row t.csv:2"),
        (b",role\na,b", "unknown-attribute t.csv:2"),
        (b"role,Role\na,b", "repeated-column t.csv:1"),
        (b"site\na", "ambiguous-attribute t.csv:1"),
        (b"id,role,expect\na,b", "ragged-row t.csv:2"),
        (b"role,expect\n[\"a\",\"b\"],Deny", "ragged-row t.csv:2"),
        (b"role\na\n\"b\nc\n", "malformed-csv t.csv:3"),
        (b"role\n[a]", "invalid-value t.csv:2"),
        (b"role\nL\xe4kare", "encoding t.csv:2"),
        (b"role\nTRUE", "ambiguous-value t.csv:2"),
        (b"senior\nmaybe", "invalid-value t.csv:2"),
        (b"role,expect\na,Allow", "invalid-decision t.csv:2"),
        (b"id,price\na,1\nTotal,1", "total-row t.csv:3"),
        (b"acton\nread\ncomment\nwrite", "unknown-attribute t.csv:3"),
        (b"id,role,expect\n#1,a", "ragged-row t.csv:2"),
        (b"PK\x03\x04", "unknown-format t.csv:1"),
    ] {
        assert_eq!(
            refusal(folder(&[("t.csv", table)]).path(), &["t.csv"]),
            expected,
            "{}",
            table.escape_ascii()
        );
    }
}

#[test]
fn a_column_without_effect_gets_a_warning() {
    let folder = folder(&[("t.csv", "role,description,urn:other:shoe-size,note\na,b,c,d")]);
    assert_eq!(lines(folder.path(), &[""]), ["t:2 subject.role='a'"]);
    assert_eq!(open(folder.path(), &[""]).unwrap().warnings().len(), 2);
}

#[test]
fn other_spellings_are_taken_only_where_they_have_one_meaning() {
    use DataType::{Boolean, Date, DateTime, Double, Integer, Time};
    for (data_type, text, expected) in [
        (Boolean, "TRUE", "true"),
        (Boolean, "no", "false"),
        (Integer, "1,234,567", "1234567"),
        (Integer, "−1\u{a0}000", "-1000"),
        (Integer, "5.0", "5"),
        (Integer, "5.5", "invalid-value"),
        (Integer, "1.000", "ambiguous-value"),
        (Integer, "1.2E+17", "invalid-value"),
        (Double, "0,125", "0.125"),
        (Double, "1.234,5", "1234.5"),
        (Double, "1,234.5", "1234.5"),
        (Double, "1,5E-3", "0.0015"),
        (Double, "1.234", "1.234"),
        (Double, "1,234", "ambiguous-value"),
        (Double, "1,2,3", "invalid-value"),
        (Date, "2024/3/1", "2024-03-01"),
        (Date, "01.03.2024", "2024-03-01"),
        (Date, "3/31/2024", "2024-03-31"),
        (Date, "31/3/2024 00:00", "2024-03-31"),
        (Date, "March 1, 2024", "2024-03-01"),
        (Date, "1-Mar-2024", "2024-03-01"),
        (Date, "01/03/2024", "ambiguous-value"),
        (Date, "31/3/24", "invalid-value"),
        (Date, "2024-03-31 10:00", "invalid-value"),
        (Time, "9:30", "09:30:00"),
        (Time, "12:05 am", "00:05:00"),
        (Time, "13:05 PM", "invalid-value"),
        (DateTime, "2024-03-31 9:30:15 PM +0100", "2024-03-31T21:30:15+01:00"),
        (DateTime, "2024-03-31T09:30 UTC", "2024-03-31T09:30:00Z"),
    ] {
        let read = read_value(&data_type, text)
            .map_or_else(|error| error.code().to_owned(), |value| value.to_string());
        assert_eq!(read, expected, "{text}");
    }
}

#[test]
fn a_name_reaches_every_type_and_issuer_that_the_policy_reads_it_under() {
    let vocabulary = Vocabulary::new(&policy());
    for (name, cell, expected) in [
        ("level", "3", "subject.level='3' subject.level=3"),
        ("level", "high", "subject.level='high'"),
        ("level^integer", "3", "subject.level=3"),
        ("unit", "x", "subject.unit@HR='x'"),
        ("unit@", "x", "subject.unit='x'"),
        ("site@B", "x", "subject.site@B='x'"),
        ("resource.id", "x", "resource.id='x'"),
    ] {
        assert_eq!(brief(&vocabulary.request([(name, cell)]).unwrap()), expected);
    }
    assert_eq!(vocabulary.column("id").unwrap_err().help(), Some("write subject.id or resource.id"));
    assert_eq!(vocabulary.column("rol").unwrap_err().help(), Some("did you mean role?"));
}

#[test]
fn each_attribute_has_a_short_name_of_its_own() {
    let vocabulary = Vocabulary::new(&policy());
    let names: Vec<_> = vocabulary.attributes().map(|attribute| vocabulary.name(attribute)).collect();
    let expected = "role subject.id resource.id action-id senior price due owner level^integer level^string \
                    unit@ unit site@ site@A site@B resource.description";
    assert_eq!(names.join(" "), expected);
    for (attribute, name) in vocabulary.attributes().zip(names) {
        assert_eq!(vocabulary.column(&name).unwrap().attributes(), std::slice::from_ref(attribute));
    }
}

#[test]
fn a_written_table_holds_no_formula() {
    let cases = [
        case("=1+1", Request::default().with(names::SUBJECT, "urn:x:role", "@cmd")),
        case("b", Request::default()),
    ];
    let table = write_table(&Vocabulary::new(&policy()), &cases).unwrap();
    assert_eq!(table, "id,subject.role,expect\n\"[\"\"=1+1\"\"]\",\"[\"\"@cmd\"\"]\",Deny\nb,,Deny\n");
    assert_eq!(read(table), ["=1+1 subject.role='@cmd' -> Deny", "b  -> Deny"]);
}

#[test]
fn a_selector_with_a_plain_path_is_a_column() {
    let vocabulary = Vocabulary::new(&policy());
    let request = vocabulary.request([("owner", "Ann")]).unwrap();
    assert_eq!(request.contents[0].xml, "<record xmlns=\"\"><owner>Ann</owner></record>");
    assert_eq!(
        write_table(&vocabulary, &[case("a", request)]).unwrap(),
        "id,resource.owner,expect\na,Ann,Deny\n"
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_written_table_reads_back(mut requests in prop::collection::vec(request(), 1..4)) {
        for request in &mut requests {
            request.attributes.iter_mut().for_each(|held| held.include_in_result = false);
            (request.contents, request.return_policy_ids) = (Vec::new(), false);
        }
        let cases: Vec<_> = requests.iter().map(|request| case("t", request.clone())).collect();
        let folder = folder(&[("t.csv", write_table(&Vocabulary::new(&policy()), &cases).unwrap())]);
        let read = open(folder.path(), &[""]).unwrap().read_all().unwrap();
        let read: Vec<_> = read.iter().map(|case| meaning(&case.request)).collect();
        prop_assert_eq!(read, requests.iter().map(meaning).collect::<Vec<_>>());
    }
}
