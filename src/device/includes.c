#include "device/includes.h"

#include "base/error.h"
#include "base/file.h"
#include "device/embedded.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
  weft_text *all;
  const weft_words *directories;
  weft_words files;      // in the order found, as the compiler would spell them
  weft_words identities; // of those files, since many paths can lead to one
  bool complete;
} scanner;

static void add_if_present(scanner *scan, int length, const char *directory, const char *name) {
  weft_path path, identity;
  struct stat file;
  if (!weft_path_format(&path, "%.*s%s%s", length, directory, length > 0 ? "/" : "", name)) return;
  if (stat(path.text, &file) != 0 || !S_ISREG(file.st_mode)) return;
  weft_text_append(scan->all, "// found %s\n", name);
  weft_path_format(&identity, "%jx:%jx", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
  for (int i = 0; i < scan->identities.count; i++)
    if (strcmp(scan->identities.word[i], identity.text) == 0) return;
  weft_words_add(&scan->identities, "%s", identity.text);
  weft_words_add(&scan->files, "%s", path.text);
}

static bool is_embedded(const char *name) {
  for (const weft_embedded_file *file = weft_embedded_files; file->name; file++)
    if (strcmp(file->name, name) == 0) return true;
  return false;
}

// Takes every candidate and not just the first, which holds for any compiler's order of search.
static void add_header(scanner *scan, const char *includer, const char *name) {
  if (name[0] == '/') {
    add_if_present(scan, 0, "", name);
    return;
  }
  const char *const slash = includer ? strrchr(includer, '/') : NULL;
  if (includer) add_if_present(scan, slash ? (int)(slash - includer) + 1 : 0, includer, name);
  if (is_embedded(name)) return;
  for (int i = 0; i < scan->directories->count; i++) add_if_present(scan, PATH_MAX, scan->directories->word[i], name);
}

static const char *skip_blanks(const char *c) {
  for (;;) {
    c += strspn(c, " \t\r\f\v");
    const char *const comment_end = weft_starts_with(c, "/*") ? strstr(c + 2, "*/") : NULL;
    if (comment_end) c = comment_end + 2;
    else if (weft_starts_with(c, "\\\n") || weft_starts_with(c, "\\\r\n")) c = strchr(c, '\n') + 1;
    else return c;
  }
}

static void scan_line(scanner *scan, const char *path, const char *line) {
  const char *c = skip_blanks(line);
  if (*c != '#' || !weft_starts_with(c = skip_blanks(c + 1), "include")) return;
  c = skip_blanks(c + strlen(weft_starts_with(c, "include_next") ? "include_next" : "include"));
  weft_path name;
  if (*c != '"' && *c != '<') scan->complete = false;
  else if (weft_path_format(&name, "%.*s", (int)strcspn(c + 1, "\">\n"), c + 1))
    add_header(scan, *c == '"' ? path : NULL, name.text);
}

static void scan_text(scanner *scan, const char *path, const char *text) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  scan_line(scan, path, text + (weft_starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0));
  for (const char *end = text; (end = strchr(end, '\n'));) scan_line(scan, path, ++end);
}

static weft_status scan_file(scanner *scan, const char *path) {
  weft_text content = {0};
  if (weft_read_file(path, &content)) {
    weft_text_append(scan->all, "// %zu bytes\n", content.length);
    weft_text_append_bytes(scan->all, content.data, content.length);
    weft_text_append(scan->all, "\n");
    scan_text(scan, path, content.data);
  } else scan->complete = false;
  const weft_status status = weft_text_status(&content);
  weft_text_clear(&content);
  return status;
}

weft_status weft_gather_includes(const char *source, const weft_search *search, weft_text *all, bool *complete) {
  WEFT_TRY(weft_search_status(search));
  scanner scan = {.all = all, .directories = &search->directories, .complete = !search->is_partial};
  weft_text_append(all, "%s\n", source);
  for (int i = 0; i < search->response_files.count; i++) add_if_present(&scan, 0, "", search->response_files.word[i]);
  for (int i = 0; i < search->forced.count; i++) add_header(&scan, "", search->forced.word[i]);
  scan_text(&scan, NULL, source);
  weft_status status = WEFT_OK;
  for (int i = 0; i < scan.files.count && status == WEFT_OK; i++) status = scan_file(&scan, scan.files.word[i]);
  scan.files.failed |= scan.identities.failed;
  if (status == WEFT_OK) status = weft_words_status(&scan.files);
  if (status == WEFT_OK) status = weft_text_status(all);
  *complete = scan.complete;
  weft_words_clear(&scan.files);
  weft_words_clear(&scan.identities);
  return status;
}
