#include "commands/dumping/text_options.h"

#include "tabular/text/format.h"

const Param text_options[] = {
    {"format", PARAM_STRING, "The default follows the file's name and its first line.", .choices = TEXT_FORMAT_NAMES},
    {"separator", PARAM_STRING, "One character, or 'tab'. The default is the first line's: , ; | or a tab."},
    {"header", PARAM_BOOL, "With false, the first line is a row, and the columns are named 1, 2, 3..."},
    {"skip", PARAM_INT, "Pass over this many lines first, such as a title.", .max = 1000},
    {"null", PARAM_STRING, "The text that stands for no value, such as '\\N'. An empty field is then an empty value."},
    {"escaped", PARAM_BOOL, "Undo dump_table's escapes. The default is true if a column is named " KEY_COLUMN "."},
    {},
};
