# Writes each fenced block of a Markdown page to the file DIRECTORY/LINE, and prints "LINE LANGUAGE MARK" for it.
# usage: awk -v directory=DIRECTORY -f blocks.awk PAGE
/^ *```/ && file {
  close(file)
  file = ""
  next
}

/^ *```/ {
  file = directory "/" NR
  printf "" >file
  sub(/^ *```/, "")
  print NR, $0
  next
}

file { print >file }
