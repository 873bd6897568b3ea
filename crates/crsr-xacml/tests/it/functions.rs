//! Functions and values at their edges.

use crsr_xacml::function::Function;
use crsr_xacml::model::Dialect;
use crsr_xacml::{DataType, Request, Value};

use crate::sketch::*;

/// Applies a function of single values to arguments as text; none if it fails.
fn call(name: &str, arguments: &[&str]) -> Option<String> {
    let function = Function::by_name(name, Dialect::V3).unwrap();
    let types = function.signature().parameters.iter().chain(function.signature().rest.iter().cycle());
    let values: Vec<_> =
        types.zip(arguments).map(|(of, text)| Value::parse(of.data_type().unwrap(), text).unwrap()).collect();
    function.call(&values.iter().collect::<Vec<_>>()).ok().map(|result| result.to_string())
}

#[test]
fn functions_of_single_values_give_what_the_standard_says() {
    for (name, arguments, result) in [
        ("integer-add", &["9223372036854775807", "1", "+1"][..], "9223372036854775809"),
        ("integer-divide", &["-7", "2"], "-3"),
        ("integer-mod", &["-7", "2"], "-1"),
        ("round", &["2.5"], "2.0"),
        ("floor", &["-0.5"], "-1.0"),
        ("double-to-integer", &["-1.9"], "-1"),
        ("double-equal", &["0", "-0"], "true"),
        ("double-less-than-or-equal", &["NaN", "INF"], "false"),
        ("string-from-double", &["100"], "1.0E2"),
        ("string-equal", &["e\u{301}", "é"], "true"),
        ("anyURI-equal", &["urn:e\u{301}", "urn:é"], "true"),
        ("string-concatenate", &["e", "\u{301}"], "é"),
        ("string-less-than", &["Z", "a"], "true"),
        ("string-equal-ignore-case", &["ÉCOLE", "école"], "true"),
        ("string-normalize-space", &["\t a  b \n"], "a  b"),
        ("string-substring", &["héllo", "1", "-1"], "éllo"),
        ("string-starts-with", &["ab", "abc"], "true"),
        ("anyURI-ends-with", &["abc", "bc"], "false"),
        ("dateTime-equal", &["2024-01-01T00:30:00+01:00", "2023-12-31T23:30:00"], "true"),
        ("date-add-yearMonthDuration", &["2024-01-31", "P1M"], "2024-02-29"),
        ("dateTime-subtract-dayTimeDuration", &["2024-03-01T00:00:00Z", "-PT36H"], "2024-03-02T12:00:00Z"),
        ("dayTimeDuration-equal", &["P1D", "PT24H"], "true"),
        ("time-in-range", &["23:30:00", "22:00:00", "06:00:00"], "true"),
        ("time-in-range", &["06:00:01", "22:00:00", "06:00:00"], "false"),
        ("time-in-range", &["09:30:00+05:00", "09:00:00", "10:00:00"], "true"),
        ("rfc822Name-equal", &["Ann@EXAMPLE.com", "Ann@example.COM"], "true"),
        ("rfc822Name-equal", &["Ann@example.com", "ann@example.com"], "false"),
        ("rfc822Name-match", &[".east.example.com", "a@East.Example.com"], "true"),
        ("rfc822Name-match", &[".east.example.com", "a@lab.east.example.com"], "true"),
        ("rfc822Name-match", &[".east.example.com", "a@northeast.example.com"], "false"),
        ("rfc822Name-match", &["example.com", "a@east.example.com"], "false"),
        ("x500Name-equal", &["CN=Ann  Lee+UID=7, O=\"A, B\"", "uid=7+cn=ann lee,o=A\\, B"], "true"),
        (
            "x500Name-equal",
            &["1.2.840.113549.1.9.1=#1603614062,cn=#0c0141", "emailAddress=a@b, CN=a"],
            "true",
        ),
        ("x500Name-equal", &["cn=#130141", "cn=\\#130141"], "false"),
        ("x500Name-equal", &["SERIALNUMBER=1, SURNAME=a, T=b", "2.5.4.5=1, sn=a, 2.5.4.12=b"], "true"),
        ("x500Name-match", &["o=Example, c=US", "cn=Ann, o=Example, c=US"], "true"),
        ("x500Name-match", &["o=Example, c=US", "cn=Ann\\,o=Example, c=US"], "false"),
        ("hexBinary-equal", &["0bf7", "0BF7"], "true"),
        ("n-of", &["2", "true", "false", "1"], "true"),
        ("and", &[], "true"),
    ] {
        assert_eq!(call(name, arguments).as_deref(), Some(result), "{name}{arguments:?}");
    }
}

#[test]
fn a_function_without_a_result_is_an_error_not_a_panic() {
    let (largest, smallest) = (i128::MAX.to_string(), i128::MIN.to_string());
    for (name, arguments) in [
        ("integer-add", &[&*largest, "1"][..]),
        ("integer-abs", &[&smallest]),
        ("integer-divide", &[&smallest, "-1"]),
        ("integer-mod", &["1", "0"]),
        ("double-divide", &["1", "0"]),
        ("double-to-integer", &["NaN"]),
        ("string-substring", &["abc", "2", "1"]),
        ("string-substring", &["abc", "0", &largest]),
        ("integer-from-string", &["1.5"]),
        ("n-of", &["2", "true"]),
        ("n-of", &[&largest, "true"]),
        ("string-regexp-match", &["(", "a"]),
        ("date-add-yearMonthDuration", &["2024-01-01", "P768614336404564650Y"]),
    ] {
        assert_eq!(call(name, arguments), None, "{name}{arguments:?}");
    }
}

#[test]
fn bag_functions_count_repeats_and_set_functions_do_not() {
    let strings = |texts: &str| {
        apply(
            "string-bag",
            &[&texts.split_whitespace().map(|text| value("string", text)).collect::<String>()],
        )
    };
    let named = |name: &str| format!(r#"<Function FunctionId="{}"/>"#, function_id(name));
    let (less, many) =
        (named("string-less-than"), strings(&(0..40).map(|number| format!("{number} ")).collect::<String>()));
    for (expr, result) in [
        (apply("string-bag-size", &[&strings("a a")]), "2"),
        (apply("string-union", &[&strings("a a"), &strings("b"), &strings("a")]), "a b"),
        (apply("string-intersection", &[&strings("a a b"), &strings("a c")]), "a"),
        (apply("string-set-equals", &[&strings("a a b"), &strings("b a")]), "true"),
        (apply("string-subset", &[&many, &many.replace(">39<", ">x<")]), "false"),
        (apply("all-of", &[&less, &value("string", "z"), &strings("")]), "true"),
        (apply("any-of", &[&less, &strings("a"), &value("string", "b")]), "true"),
        (apply("all-of-any", &[&less, &strings("a c"), &strings("b d")]), "true"),
        (apply("any-of-all", &[&less, &strings("b c"), &strings("b d")]), "false"),
        (apply("any-of-all", &[&named("string-equal"), &strings("a b c"), &strings("a b")]), "true"),
        (apply("any-of-all", &[&named("string-equal"), &strings("a"), &strings("a b")]), "false"),
        (apply("any-of-all", &[&less, &strings(""), &strings("")]), "true"),
        (apply("any-of-all", &[&less, &strings("a z"), &strings("b c")]), "true"),
        (apply("map", &[&named("string-concatenate"), &strings("a b"), &value("string", "!")]), "a! b!"),
    ] {
        let outcome = outcome(&permit(&obligation("o", "Permit", &expr)), &Request::default());
        let values: Vec<_> =
            outcome.directives[0].assignments.iter().map(|one| one.value.to_string()).collect();
        assert_eq!(values.join(" "), result, "{expr}");
    }
}

#[test]
fn a_value_prints_as_text_that_reads_back_and_malformed_text_is_refused() {
    for (name, valid, invalid) in [
        ("boolean", " 1 ", "yes"),
        ("integer", "-007", "1e3"),
        ("double", "-INF", "inf"),
        ("double", "1.5e300", "1,5"),
        ("time", "09:30:00.5-05:00", "9:30"),
        ("date", "2024-02-29Z", "2023-02-29"),
        ("dateTime", "2024-03-31T24:00:00", "2024-03-31 09:30:00"),
        ("dayTimeDuration", "-P1DT90M", "P1M"),
        ("yearMonthDuration", "P14M", "P1D"),
        ("hexBinary", "0bf7", "0bf"),
        ("base64Binary", "c3Vy\nZS4=", "c3VyZS4"),
        ("rfc822Name", "Ann@Example.com", "example.com"),
        ("x500Name", "cn=Ann, c=US", "Ann"),
        ("ipAddress", "[2001:db8::1]/[ffff::]:80-", "192.0.2.256"),
        ("dnsName", "*.example.com:-443", "a..b"),
    ] {
        let data_type = DataType::from_uri(&type_id(name));
        let value = Value::parse(&data_type, valid).unwrap();
        assert_eq!(Value::parse(&data_type, &value.to_string()), Ok(value), "{valid}");
        assert!(Value::parse(&data_type, invalid).is_err(), "{invalid}");
    }
}

#[test]
fn both_of_xacml_2s_spellings_of_joining_a_uri_are_known() {
    let by_id = |name| {
        let id = format!("urn:oasis:names:tc:xacml:2.0:function:{name}-string-concatenate");
        crsr_xacml::function::Function::by_id(&id, crsr_xacml::model::Dialect::V2)
    };
    assert!(by_id("uri").is_some() && by_id("url") == by_id("uri"));
}
