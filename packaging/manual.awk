# Fills in weft.1.in. The commands come from the program's own help, so that the two cannot differ.
function escape(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  return text
}

function print_text(text) {
  sub(/^ +/, "", text)
  print (text ~ /^[.']/ ? "\\&" : "") escape(text)
}

# The name of an option's value is in capitals, and its help is not.
function print_option(line,    word) {
  split(line, word, " ")
  if (word[2] !~ /^\[?[A-Z][^ ]*$/) word[2] = ""
  print ".TP\n\\fB" escape(word[1]) "\\fR" (word[2] == "" ? "" : " \\fI" escape(word[2]) "\\fR")
  sub(word[2] == "" ? "^ +[^ ]+" : "^ +[^ ]+ +[^ ]+", "", line)
  print_text(line)
}

function print_command(name,    help, line) {
  help = weft " " name " --help"
  while ((help | getline line) > 0) {
    if (sub(/^Usage: /, "", line)) print ".SS " escape(line)
    else if (line ~ /^  --/) print_option(line)
    else if (line != "" && line != "Options:") print_text(line)
  }
  close(help)
}

/^@COMMANDS@$/ {
  while (((weft " --help") | getline line) > 0) {
    if (line !~ /^  [a-z]/) continue
    split(line, word, " ")
    print_command(word[1])
    commands++
  }
  next
}

{
  sub(/@VERSION@/, version)
  sub(/@DOCDIR@/, docdir)
  print
}

END { exit !commands }
