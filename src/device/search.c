#include "device/search.h"

#include "base/error.h"
#include "base/file.h"

#include <string.h>

// A response file may name itself.
enum { MOST_RESPONSE_FILES = 64 };

static void unwrap(weft_search *search, const weft_words *arguments, weft_words *plain);

static void read_response_file(weft_search *search, const char *path, weft_words *plain) {
  weft_text content = {0};
  weft_words arguments = {0};
  weft_words_add(&search->response_files, "%s", path);
  if (!search->response_files.failed && search->response_files.count <= MOST_RESPONSE_FILES &&
      weft_read_file(path, &content))
    weft_words_split(&arguments, content.data);
  else search->is_partial = true;
  plain->failed |= content.failed;
  unwrap(search, &arguments, plain);
  weft_words_clear(&arguments);
  weft_text_clear(&content);
}

// Gives the arguments as the preprocessor gets them.
static void unwrap(weft_search *search, const weft_words *arguments, weft_words *plain) {
  plain->failed |= arguments->failed;
  for (int i = 0; i < arguments->count; i++) {
    const char *const word = arguments->word[i];
    if (word[0] == '@') read_response_file(search, word + 1, plain);
    else if (weft_starts_with(word, "-Wp,"))
      for (const char *comma = word; (comma = strchr(comma, ',')); comma++)
        weft_words_add(plain, "%.*s", (int)strcspn(comma + 1, ","), comma + 1);
    else if (strcmp(word, "-Xpreprocessor") != 0 && strcmp(word, "-Xclang") != 0) weft_words_add(plain, "%s", word);
  }
}

void weft_search_add_arguments(weft_search *search, const weft_words *arguments) {
  weft_words unfollowed = {0};
  // An option comes before those that it starts with.
  const struct {
    const char *name;
    weft_words *values;
  } options[] = {{"-iwithprefix", &unfollowed},
                 {"--include-with-prefix", &unfollowed},
                 {"-include-pch", &unfollowed},
                 {"-I", &search->directories},
                 {"-isystem", &search->directories},
                 {"-iquote", &search->directories},
                 {"-idirafter", &search->directories},
                 {"--include-path", &search->directories},
                 {"--include-directory-after", &search->directories},
                 {"--include-directory", &search->directories},
                 {"-include", &search->forced},
                 {"--include", &search->forced},
                 {"-imacros", &search->forced},
                 {"--imacros", &search->forced},
                 {"--pre-include", &search->forced}};
  const size_t count = sizeof options / sizeof *options;
  weft_words plain = {0};
  unwrap(search, arguments, &plain);
  for (int i = 0; i < plain.count; i++) {
    size_t k = 0;
    while (k < count && !weft_starts_with(plain.word[i], options[k].name)) k++;
    if (k == count) continue;
    const char *const rest = plain.word[i] + strlen(options[k].name);
    if (*rest) weft_words_add(options[k].values, "%s", rest + (*rest == '='));
    else if (i + 1 < plain.count) weft_words_add(options[k].values, "%s", plain.word[i + 1]);
  }
  search->is_partial |= unfollowed.count > 0;
  search->directories.failed |= plain.failed || unfollowed.failed;
  weft_words_clear(&unfollowed);
  weft_words_clear(&plain);
}

void weft_search_add_environment(weft_search *search) {
  // The last is read where the compiler is told to take kernels for C++.
  static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *const path = weft_environment(variables[i]);
    if (!path) continue;
    weft_words_split_path(&search->directories, "", path);
    // An empty entry, as `CPATH=dir:$CPATH` leaves, is the working directory.
    if (path[0] == ':' || path[strlen(path) - 1] == ':' || strstr(path, "::"))
      weft_words_add(&search->directories, ".");
  }
}

weft_status weft_search_status(const weft_search *search) {
  WEFT_TRY(weft_words_status(&search->directories));
  WEFT_TRY(weft_words_status(&search->forced));
  return weft_words_status(&search->response_files);
}

void weft_search_clear(weft_search *search) {
  weft_words_clear(&search->directories);
  weft_words_clear(&search->forced);
  weft_words_clear(&search->response_files);
}
