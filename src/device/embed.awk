# Writes its input files as the C table of embedded.h, each under the name by which it is included.
BEGIN {
  print "#include \"device/embedded.h\"\n"
  print "const weft_embedded_file weft_embedded_files[] = {"
}
FNR == 1 {
  if (NR > 1) print "},"
  name = FILENAME
  sub(/^include\//, "", name)
  print "{\"" name "\","
}
{
  # Awks disagree about backslashes in gsub. A question mark could start a trigraph.
  line = ""
  for (rest = $0; match(rest, /[\\"?]/); rest = substr(rest, RSTART + 1))
    line = line substr(rest, 1, RSTART - 1) "\\" substr(rest, RSTART, 1)
  print "\"" line rest "\\n\""
}
END {
  if (NR > 0) print "},"
  print "{0, 0}};"
}
