# Writes the paper's Tables 4 to 6 into `folder`, with its figures (paper_*) beside ours.
# Reads policies.csv and summary.csv of `crsr bench --protocol paper`, then published.csv.
BEGIN { FS = OFS = "," }

FNR == 1 { file++; split($0, names); next }

{ for (at = 1; at <= NF; at++) row[names[at]] = $at }

file < 3 {
  prefix = file == 2 ? row["family"] "_" : ""
  for (at = 2; at <= NF; at++) ours[$1, prefix names[at]] = $at
}

file == 3 {
  table(4, "paper_rules rules paper_conditions conditions paper_subjects subjects " \
    "paper_resources resources paper_actions actions paper_functions functions")
  table(5, "paper_bits sum bits")
  table(6, "crsr_requests " family("crsr") " " family("classic"))
}

function family(name) {
  return "paper_" name "_kill_rate " name "_kill_rate_mean " name "_kill_rate_sd " name "_mutants " \
    name "_equivalent " name "_score_mean"
}

function table(number, list,    out, columns, count, at, header, line) {
  out = folder "/table-" number ".csv"
  count = split(list, columns, " ")
  header = "policy,source"
  line = $1 OFS ($1 ~ /^demo-/ ? "original" : "look-alike")
  for (at = 1; at <= count; at++) {
    header = header OFS columns[at]
    line = line OFS (columns[at] ~ /^paper_/ ? row[substr(columns[at], 7)] : ours[$1, columns[at]])
  }
  if (FNR == 2) print header > out
  print line > out
}
