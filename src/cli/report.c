#include "report.h"

#include "command.h"
#include <math.h>
#include <stdarg.h>

enum { KEY_WIDTH = 17, MAX_WARNINGS = 64, WARNING_BYTES = 2048 };

// Those since the latest result.
static char warnings[MAX_WARNINGS][WARNING_BYTES];
static int warning_count;

// Returns the length of the UTF-8 character at `text`, or 0 if the bytes are not one.
static int decode(const unsigned char *text, unsigned *code) {
  static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  *code = text[0];
  if (*code < 0x80) return 1;
  if (*code < 0xc0 || *code > 0xf4) return 0;
  const int length = 2 + (*code >= 0xe0) + (*code >= 0xf0);
  *code &= 0x7fU >> length;
  for (int i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    *code = *code << 6 | (text[i] & 0x3fU);
  }
  const bool surrogate = *code >= 0xd800 && *code < 0xe000;
  return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

typedef enum { AS_JSON, AS_LINE, AS_LINES } escaping;

static void print_code(FILE *stream, escaping mode, unsigned code, const unsigned char *bytes, int length) {
  if (mode == AS_JSON) (void)fprintf(stream, "\\u%04x", code);
  for (int i = 0; mode != AS_JSON && i < length; i++) (void)fprintf(stream, "\\x%02x", bytes[i]);
}

// Names from a mesh file must neither break the JSON nor steer a terminal. Bytes that are not UTF-8 count as Latin-1.
static void print_escaped(FILE *stream, const char *string, escaping mode) {
  for (const unsigned char *text = (const unsigned char *)string; *text;) {
    unsigned code = 0;
    const int length = decode(text, &code);
    if (!length) code = *text;
    const bool layout = mode == AS_LINES && (code == '\n' || code == '\t');
    const bool control = (code < 0x20 && !layout) || (code >= 0x7f && code < 0xa0);
    const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    if (control || reorders || !length) print_code(stream, mode, code, text, length ? length : 1);
    else if (mode == AS_JSON && (code == '"' || code == '\\')) (void)fprintf(stream, "\\%c", *text);
    else (void)fwrite(text, 1, (size_t)length, stream);
    text += length ? length : 1;
  }
}

void print_diagnostic(const char *kind, const char *text) {
  (void)fprintf(stderr, "%s: %s: ", this_program.name, kind);
  print_escaped(stderr, text, AS_LINES);
  (void)fputc('\n', stderr);
}

void warn(const char *format, ...) {
  char text[4 * WARNING_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  print_diagnostic("warning", text);
  if (warning_count < MAX_WARNINGS)
    (void)snprintf(warnings[warning_count++], WARNING_BYTES, "%.*s", WARNING_BYTES - 1, text);
}

static void start_value(report *out, const char *key) {
  const bool first = out->empty;
  out->empty = false;
  if (out->style == REPORT_JSON) {
    if (!first) printf(", ");
    if (key) printf("\"%s\": ", key);
  } else if (out->style == REPORT_LINES && out->depth == 0) {
    printf("%s%-*s", first ? "" : "\n", KEY_WIDTH, key);
  } else {
    if (!first) putchar(' ');
    if (key) printf("%s=", key);
  }
}

report report_begin(report_style style) {
  if (style == REPORT_JSON) putchar('{');
  return (report){.style = style, .empty = true};
}

void report_end(report *out) {
  if (out->style == REPORT_JSON) {
    report_open_list(out, "warnings");
    for (int i = 0; i < warning_count; i++) report_text(out, NULL, warnings[i]);
    report_close(out);
  }
  warning_count = 0;
  printf("%s\n", out->style == REPORT_JSON ? "}" : "");
  (void)fflush(stdout); // main() looks at the stream's error flag
}

void report_text(report *out, const char *key, const char *value) {
  const bool json = out->style == REPORT_JSON;
  start_value(out, key);
  if (json) putchar('"');
  print_escaped(stdout, value, json ? AS_JSON : AS_LINE);
  if (json) putchar('"');
}

void report_integer(report *out, const char *key, int64_t value) {
  start_value(out, key);
  printf("%lld", (long long)value);
}

void report_boolean(report *out, const char *key, bool value) {
  start_value(out, key);
  printf("%s", value ? "true" : "false");
}

static void report_digits(report *out, const char *key, double value, int digits) {
  start_value(out, key);
  if (out->style == REPORT_JSON && !isfinite(value)) printf("null");
  else printf("%.*g", digits, value);
}

void report_real(report *out, const char *key, double value) {
  report_digits(out, key, value, out->style == REPORT_JSON ? 17 : 13);
}

void report_measurement(report *out, const char *key, double value) { report_digits(out, key, value, 4); }

static void report_open(report *out, const char *key, const char brackets[2]) {
  if (out->style == REPORT_ROW) printf(" %s: ", key);
  else if (out->style == REPORT_JSON || key) start_value(out, key);
  else if (!out->empty) printf("\n%*s", KEY_WIDTH, "");
  if (out->style == REPORT_JSON) putchar(brackets[0]);
  out->closers[out->depth++] = brackets[1];
  out->empty = true;
}

void report_open_object(report *out, const char *key) { report_open(out, key, "{}"); }
void report_open_list(report *out, const char *key) { report_open(out, key, "[]"); }

void report_close(report *out) {
  out->depth--;
  if (out->style == REPORT_JSON) putchar(out->closers[out->depth]);
  out->empty = false;
}
