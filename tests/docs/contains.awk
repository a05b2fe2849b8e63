# Succeeds if the lines of EXCERPT stand together in WHOLE, whatever the blanks. A line that is "..." or "// ..." stands
# for any lines. With loosely=1, numbers need only agree to the digits that the excerpt shows.
# usage: awk -f contains.awk EXCERPT WHOLE
function last_digit(number,    part) {
  split(tolower(number), part, "e")
  sub(/^[^.]*\.?/, "", part[1])
  return 10 ^ (part[2] - length(part[1]))
}

function same(shown, real,    a, b, words, i, number) {
  if (shown == real) return 1
  words = split(shown, a, " ")
  if (!loosely || words != split(real, b, " ")) return 0
  number = "^-?[0-9]+(\\.[0-9]+)?(e[-+][0-9]+)?$"
  for (i = 1; i <= words; i++)
    if (a[i] "" != b[i] "" && !(a[i] ~ number && a[i] ~ /\./ && b[i] ~ number && (a[i] - b[i]) ^ 2 <= last_digit(a[i]) ^ 2))
      return 0
  return 1
}

function is_gap(line) { return line == "..." || line == "// ..." }

function matches(i, j) {
  if (i > excerpt_lines) return 1
  if (j > whole_lines) return is_gap(excerpt[i]) && i == excerpt_lines
  if (!is_gap(excerpt[i])) return same(excerpt[i], whole[j]) && matches(i + 1, j + 1)
  for (; j <= whole_lines; j++)
    if (matches(i + 1, j)) return 1
  return 0
}

BEGIN { excerpt[++excerpt_lines] = "..." }

NF {
  $1 = $1
  if (FILENAME == ARGV[1]) excerpt[++excerpt_lines] = $0 ""
  else whole[++whole_lines] = $0 ""
}

END { exit !(excerpt_lines > 1 && matches(1, 1)) }
