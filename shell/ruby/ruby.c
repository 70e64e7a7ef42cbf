#include "base/interrupt.h"
#include "base/text.h"
#include "shell/ruby/internal.h"

#include <mruby/proc.h>
#include <stdio.h>
#include <string.h>

typedef struct mrb_parser_state Parser;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parser, mrb_parser_free)

Ruby *ruby_new(Shell *shell, char *const *arguments)
{
    Ruby *ruby = g_new(Ruby, 1);
    *ruby = (Ruby){.mrb = mrb_open(),
                   .shell = shell,
                   .patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref),
                   .imports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    ruby->mrb->ud = ruby;
    ruby->context = mrbc_context_new(ruby->mrb);
    ruby->context->capture_errors = true;
    bindings_define(ruby, arguments);
    ruby_set_source_name(ruby, NULL);
    return ruby;
}

void ruby_free(Ruby *ruby)
{
    mrbc_context_free(ruby->mrb, ruby->context);
    mrb_close(ruby->mrb);
    g_ptr_array_unref(ruby->patterns);
    g_hash_table_unref(ruby->imports);
    g_free(ruby->source_name);
    g_free(ruby);
}

void ruby_set_source_name(Ruby *ruby, const char *name)
{
    g_free(ruby->source_name);
    ruby->source_name = g_strdup(name);
    name = mrbc_filename(ruby->mrb, ruby->context, name ? name : "hbsh");
    mrb_gv_set(ruby->mrb, mrb_intern_lit(ruby->mrb, "$0"), mrb_str_new_cstr(ruby->mrb, name));
    mrb_gv_set(ruby->mrb, mrb_intern_lit(ruby->mrb, "$PROGRAM_NAME"), mrb_str_new_cstr(ruby->mrb, name));
}

const Command *ruby_failed_command(const Ruby *ruby)
{
    return ruby->failed_command;
}

static void add_place(const char *source_name, size_t line, GError **error)
{
    if (source_name)
        error_append(error, "(%s, line %zu)", source_name, line);
}

/* mruby counts lines in 16 bits, so it is given each statement as if from line 1. */
static Parser *parse(Ruby *ruby, mrbc_context *context, const GString *text)
{
    context->lineno = 1;
    return mrb_parse_nstring(ruby->mrb, text->str, text->len, context);
}

static bool translate(Ruby *ruby, GString *text, const char *source_name, size_t line, GError **error)
{
    if (!dialect_translate(ruby, text, &line, error))
        add_place(source_name, line, error);
    return !*error;
}

static bool check_parsed(const Parser *parser, const char *source_name, size_t first_line, GError **error)
{
    if (parser->nerr == 0)
        return true;
    error_set(error, ERROR_USAGE, "%s", parser->error_buffer[0].message);
    add_place(source_name, first_line + MAX(parser->error_buffer[0].lineno, 1) - 1, error);
    return false;
}

static struct RProc *generate_code(Ruby *ruby, Parser *parser, const char *source_name, size_t line, GError **error)
{
    mrb_state *mrb = ruby->mrb;
    struct RProc *code = mrb_generate_code(mrb, parser);
    if (code) {
        MRB_PROC_SET_TARGET_CLASS(code, mrb->object_class);
        return code;
    }
    mrb->exc = NULL;
    error_set(error, ERROR_USAGE, "The statement is too large or too complex.");
    add_place(source_name, line, error);
    return NULL;
}

/* Reads a whole script, apart from the local variables of the statements. `code` may be NULL. */
static bool compile(Ruby *ruby, const char *name, const char *source, struct RProc **code, GError **error)
{
    g_autoptr(GString) text = g_string_new(source);
    if (!translate(ruby, text, name, 1, error))
        return false;
    mrbc_context *scratch = mrbc_context_new(ruby->mrb);
    scratch->capture_errors = true;
    mrbc_filename(ruby->mrb, scratch, name);
    Parser *parser = parse(ruby, scratch, text);
    if (check_parsed(parser, name, 1, error) && code)
        *code = generate_code(ruby, parser, name, 1, error);
    mrb_parser_free(parser);
    mrbc_context_free(ruby->mrb, scratch);
    return !*error;
}

bool ruby_check(Ruby *ruby, const char *text, GError **error)
{
    return compile(ruby, ruby->source_name, text, NULL, error);
}

struct RProc *ruby_compile_file(Ruby *ruby, const char *path, GError **error)
{
    g_autofree char *text = text_read_file(path, "script", MAX_SCRIPT_SIZE, error);
    struct RProc *code = NULL;
    return text && compile(ruby, path, text, &code, error) ? code : NULL;
}

static bool is_unfinished(const Parser *parser, const char *text)
{
    const char *message = parser->nerr ? parser->error_buffer[0].message : "";
    return parser->parsing_heredoc || parser->lex_strterm || strstr(message, "unexpected $end") ||
           strstr(message, "end of file") || g_str_has_suffix(text, "\\\n") || g_str_has_suffix(text, "\\\r\n");
}

static mrb_value inspect(mrb_state *mrb, void *value)
{
    return mrb_inspect(mrb, *(mrb_value *)value);
}

static mrb_value message_of(mrb_state *mrb, void *exception)
{
    return mrb_funcall(mrb, *(mrb_value *)exception, "message", 0);
}

static char *text_from(mrb_state *mrb, mrb_protect_error_func *function, mrb_value value)
{
    mrb_bool raised = false;
    mrb_value text = mrb_protect_error(mrb, function, &value, &raised);
    return !raised && mrb_string_p(text) ? g_strndup(RSTRING_PTR(text), (gsize)RSTRING_LEN(text)) : g_strdup("?");
}

static RubyOutcome take_exception(Ruby *ruby, size_t line, GError **error)
{
    mrb_state *mrb = ruby->mrb;
    mrb_value exception = mrb_obj_value(mrb->exc);
    mrb_gc_protect(mrb, exception);
    mrb->exc = NULL;
    if (mrb_obj_is_kind_of(mrb, exception, mrb_class_get(mrb, "SystemExit"))) {
        /* An error that --keep-going passed over still counts. */
        mrb_value status = mrb_iv_get(mrb, exception, mrb_intern_lit(mrb, "@status"));
        int wanted = mrb_integer_p(status) ? (int)(mrb_integer(status) & 0xFF) : EXIT_FAILURE;
        ruby->shell->status = wanted ? wanted : ruby->shell->status;
        return RUBY_EXIT;
    }
    g_autofree char *message = text_from(mrb, message_of, exception);
    mrb_value kind = mrb_iv_get(mrb, exception, mrb_intern_lit(mrb, "@kind"));
    if (mrb_string_p(kind)) {
        g_autofree char *name = g_strndup(RSTRING_PTR(kind), (gsize)RSTRING_LEN(kind));
        error_set(error, error_kind_named(name), "%s", message);
    } else {
        ruby->failed_command = NULL;
        ruby->shell->error_is_printed = false;
        error_set(error, ERROR_FAILED, "%s: %s", mrb_obj_classname(mrb, exception), message);
    }
    add_place(ruby->source_name, line, error);
    return RUBY_FAILED;
}

static RubyOutcome execute(Ruby *ruby, Parser *parser, const RubyStatement *statement, GError **error)
{
    mrb_state *mrb = ruby->mrb;
    struct RProc *code = generate_code(ruby, parser, ruby->source_name, statement->line, error);
    if (!code)
        return RUBY_FAILED;
    /* Blocks from earlier statements share this environment, which must grow with the local variables. */
    struct REnv *shared = mrb_vm_ci_env(mrb->c->cibase);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
    if (shared && MRB_ENV_LEN(shared) < code->body.irep->nlocals)
        MRB_ENV_SET_LEN(shared, code->body.irep->nlocals);
#pragma GCC diagnostic pop
    mrb_value value = mrb_vm_run(mrb, code, mrb_top_self(mrb), ruby->kept_locals);
    ruby->kept_locals = code->body.irep->nlocals;
    if (mrb->exc)
        return take_exception(ruby, statement->line, error);
    bool echoes = statement->echo && !mrb_test(mrb_gv_get(mrb, mrb_intern_lit(mrb, "$hbsh_is_silent")));
    if (!bindings_take_quiet(mrb, value) && echoes && !mrb_nil_p(value)) {
        g_autofree char *text = text_from(mrb, inspect, value);
        g_autofree char *line = g_strconcat("=> ", text, "\n", NULL);
        terminal_write(stdout, bytes_of_string(line));
    }
    fflush(stdout);
    return RUBY_DONE;
}

/* mruby takes a `return` outside any method for the end of the statement, and the script would go on past what was
 * meant as a guard. A global shows whether the true end was reached. */
static RubyOutcome execute_watching_return(Ruby *ruby, GString *text, const RubyStatement *statement, GError **error)
{
    mrb_sym reached = mrb_intern_lit(ruby->mrb, "$hbsh_value");
    mrb_gv_set(ruby->mrb, reached, mrb_symbol_value(reached));
    g_string_append(g_string_prepend(text, "$hbsh_value = begin\n"), "\nend");
    g_autoptr(Parser) parser = parse(ruby, ruby->context, text);
    if (!check_parsed(parser, ruby->source_name, statement->line, error))
        return RUBY_FAILED;
    RubyOutcome outcome = execute(ruby, parser, statement, error);
    if (outcome != RUBY_DONE || !mrb_obj_eq(ruby->mrb, mrb_gv_get(ruby->mrb, reached), mrb_symbol_value(reached)))
        return outcome;
    error_set(error, ERROR_FAILED, "LocalJumpError: return stands outside a method. Use exit.");
    add_place(ruby->source_name, statement->line, error);
    return RUBY_FAILED;
}

RubyOutcome ruby_run(Ruby *ruby, const RubyStatement *statement, GError **error)
{
    const char *text = (const char *)statement->text.data;
    g_autoptr(GString) translated = g_string_new_len(text, (gssize)statement->text.len);
    translate(ruby, translated, ruby->source_name, statement->line, error);
    int arena = mrb_gc_arena_save(ruby->mrb);
    bindings_prepare_for(ruby->mrb, text);
    g_autoptr(Parser) parser = parse(ruby, ruby->context, translated);
    RubyOutcome outcome = RUBY_UNFINISHED;
    ruby->failed_command = NULL;
    ruby->shell->error_is_printed = false;
    if (statement->is_last || !is_unfinished(parser, text)) {
        if (statement->before_running)
            statement->before_running(text);
        bool can_run =
            !*error && check_parsed(parser, ruby->source_name, statement->line, error) && interrupt_check(error);
        outcome = !can_run ? RUBY_FAILED
                  : strstr(text, "return") && !strstr(text, "__END__")
                      ? execute_watching_return(ruby, translated, statement, error)
                      : execute(ruby, parser, statement, error);
    } else {
        /* A statement that needs Java is refused whole, so that its last lines never run by themselves. */
        g_clear_error(error);
    }
    mrb_gc_arena_restore(ruby->mrb, arena);
    return outcome;
}
