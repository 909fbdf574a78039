#include "api/web_files.h"

#include <string.h>

const web_file *web_file_find(const char *name)
{
    for (const web_file *file = web_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}
