#include "core/launch/source.h"

#include "base/error.h"
#include "base/words.h"
#include "device/embedded.h"

#include <stdlib.h>
#include <string.h>

struct weft_kernel_text {
  weft_kernel_text *next;
  char *label, *source;
  weft_words names; // of its kernels
};

void weft_kernel_texts_free(weft_kernel_text *texts) {
  while (texts) {
    weft_kernel_text *const next = texts->next;
    free(texts->label);
    free(texts->source);
    weft_words_clear(&texts->names);
    free(texts);
    texts = next;
  }
}

static size_t word_length(const char *at) {
  return strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}

static const char *skip_blanks_and_comments(const char *at) {
  for (;;) {
    at += strspn(at, " \t\r\n\f\v\\");
    if (strncmp(at, "//", 2) == 0) {
      at += strcspn(at, "\n");
    } else if (strncmp(at, "/*", 2) == 0) {
      const char *const end = strstr(at + 2, "*/");
      at = end ? end + 2 : at + strlen(at);
    } else {
      return at;
    }
  }
}

// A token is a word, a quoted literal or one other character.
static const char *next_token(const char *at) {
  if (word_length(at) > 0) return skip_blanks_and_comments(at + word_length(at));
  const char first = *at++;
  if (first == '"' || first == '\'') {
    while (*at && *at != first && *at != '\n') at += at[0] == '\\' && at[1] ? 2 : 1;
    if (*at) at++;
  }
  return skip_blanks_and_comments(at);
}

static bool is_word(const char *at, const char *word) {
  return word_length(at) == strlen(word) && strncmp(at, word, strlen(word)) == 0;
}

static void list_kernels(const char *code, weft_words *names) {
  for (const char *at = skip_blanks_and_comments(code); *at; at = next_token(at)) {
    if (!is_word(at, "WEFT_KERNEL") || *next_token(at) != '(') continue;
    const char *const name = next_token(next_token(at));
    if (word_length(name) > 0) weft_words_add(names, "%.*s", (int)word_length(name), name);
  }
}

// A failure leaves the names as they were.
static weft_status read_names(weft_kernel_text *text, weft_device *device) {
  weft_text code = {0};
  weft_words names = {0};
  weft_status status = weft_device_gather(device, text->source, &code);
  if (status == WEFT_OK) {
    list_kernels(code.data, &names);
    // The library's own kernels are in embedded files, which their texts include directly.
    for (const weft_embedded_file *file = weft_embedded_files; file->name; file++)
      if (strstr(code.data, file->name)) list_kernels(file->text, &names);
    status = weft_words_status(&names);
  }
  weft_text_clear(&code);
  weft_words_clear(status == WEFT_OK ? &text->names : &names);
  if (status == WEFT_OK) text->names = names;
  return status;
}

static weft_status create_text(weft_device *device, const char *label, const char *source, weft_kernel_text **result) {
  weft_kernel_text *text = NULL;
  WEFT_TRY(WEFT_NEW(text, 1));
  weft_status status = weft_string_copy(label, &text->label);
  if (status == WEFT_OK) status = weft_string_copy(source, &text->source);
  if (status == WEFT_OK) status = read_names(text, device);
  if (status == WEFT_OK) *result = text;
  else weft_kernel_texts_free(text);
  return status;
}

weft_status weft_kernel_texts_add(weft_kernel_text **texts, weft_device *device, const char *label,
                                  const char *source) {
  weft_kernel_text **link = texts;
  while (*link && (strcmp((*link)->label, label) != 0 || strcmp((*link)->source, source) != 0)) link = &(*link)->next;
  weft_kernel_text *text = *link;
  if (text) *link = text->next;
  else WEFT_TRY(create_text(device, label, source, &text));
  text->next = *texts;
  *texts = text;
  return WEFT_OK;
}

bool weft_kernel_text_defines(const weft_kernel_text *text, const char *name) {
  for (int i = 0; i < text->names.count; i++)
    if (strcmp(text->names.word[i], name) == 0) return true;
  return false;
}

weft_status weft_kernel_texts_find(weft_kernel_text *texts, weft_device *device, const char *name,
                                   const weft_kernel_text **found) {
  for (weft_kernel_text *text = texts; text; text = text->next) WEFT_TRY(read_names(text, device));
  for (*found = texts; *found; *found = (*found)->next)
    if (weft_kernel_text_defines(*found, name)) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT,
                   "cannot launch %s on %s: WEFT_KERNEL(%s, ...) is in no text given to weft_context_add_kernels, nor "
                   "in a file that one includes from the include_path",
                   name, weft_device_get_properties(device)->name, name);
}

// The label becomes a string literal. '?' could start a trigraph.
static void append_line_directive(weft_text *program, const char *label) {
  weft_text_append(program, "#line 1 \"");
  for (const unsigned char *at = (const unsigned char *)label; *at; at++) {
    if (strchr("\"\\?", *at)) weft_text_append(program, "\\%c", *at);
    else weft_text_append(program, "%c", *at < ' ' ? ' ' : *at);
  }
  weft_text_append(program, "\"\n");
}

// The entry is an ordinary call, so the compiler checks the arguments against the parameters.
static void append_entry(weft_text *program, bool is_gpu, const char *name, int count, const weft_argument *arguments) {
  static const char *const readers[] = {[WEFT_ARGUMENT_INTEGER] = "WEFT_INTEGER_ARGUMENT_",
                                        [WEFT_ARGUMENT_REAL] = "WEFT_REAL_ARGUMENT_",
                                        [WEFT_ARGUMENT_POINTER] = "WEFT_POINTER_ARGUMENT_"};
  // C compilers may only warn when an integer meets a pointer.
  if (!is_gpu) weft_text_append(program, "#pragma GCC diagnostic error \"-Wint-conversion\"\n");
  weft_text_append(program, "#line 1 \"the launch of %s\"\nWEFT_ENTRY_ { weft_kernel_%s(WEFT_RUN_", name, name);
  for (int k = 0; k < count; k++) weft_text_append(program, ", %s(%d)", readers[arguments[k].kind], k);
  weft_text_append(program, "); }\n");
}

weft_status weft_kernel_text_compile(const weft_kernel_text *text, weft_device *device, const char *name, int count,
                                     const weft_argument *arguments, weft_compiled **compiled) {
  weft_text source = {0};
  weft_text_append(&source, "#include <weft/forall.h>\n#include <weft/detail/entry.h>\n");
  append_line_directive(&source, text->label);
  weft_text_append(&source, "%s\n\n", text->source);
  append_entry(&source, weft_device_get_properties(device)->is_gpu, name, count, arguments);

  weft_status status = weft_text_status(&source);
  const weft_program program = {.label = name, .source = source.data, .entry = "weft_entry_"};
  if (status == WEFT_OK) status = weft_device_compile(device, &program, false, compiled);
  weft_text_clear(&source);
  return status;
}
