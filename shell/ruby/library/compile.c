/* compile NAME FILE.rb... prints a C array of the files' bytecode. The build runs it, since parsing them at each start
 * would take longer than a command does. */
#include <mruby.h>
#include <mruby/compile.h>
#include <mruby/dump.h>
#include <mruby/proc.h>
#include <stdlib.h>

static int open_next_file(struct mrb_parser_state *parser)
{
    char ***next = parser->cxt->partial_data;
    if (!**next)
        return -1;
    mrb_parser_set_filename(parser, **next);
    parser->f = freopen(*(*next)++, "r", parser->f);
    if (!parser->f)
        exit(EXIT_FAILURE);
    return 0;
}

int main(int argc, char **argv)
{
    FILE *first = argc > 2 ? fopen(argv[2], "r") : NULL;
    if (!first)
        return EXIT_FAILURE;
    char **next = argv + 3;
    mrb_state *mrb = mrb_open();
    mrbc_context *context = mrbc_context_new(mrb);
    mrbc_filename(mrb, context, argv[2]);
    mrbc_partial_hook(mrb, context, open_next_file, &next);
    context->no_exec = TRUE;
    mrb_value code = mrb_load_file_cxt(mrb, first, context);
    if (fclose(first) != 0 || !mrb_proc_p(code))
        return EXIT_FAILURE;
    return mrb_dump_irep_cfunc(mrb, mrb_proc_ptr(code)->body.irep, 0, stdout, argv[1]) != MRB_DUMP_OK;
}
