/* Reads and writes LIME records, and picks values out of their XML with Expat. */
#include <expat.h>
#include "sys/number.h"
#include "lattice/files/lime.h"

enum { VERSION = 1, FLAGS_AT = 4, SIZE_AT = 8, TYPE_AT = 16, HEADER_BYTES = 144, ALIGNMENT = 8, MOST_XML_BYTES = 1 << 16 };

static int64_t Padded(int64_t size)
{
  return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

PetscErrorCode GraftLimeRead(const GraftGaugeSource *source, int64_t offset, GraftLimeRecord *record)
{
  GraftByte bytes[HEADER_BYTES];
  uint64_t  size;

  PetscFunctionBegin;
  PetscCall(GraftGaugeSourceRead(source, offset, sizeof(bytes), bytes));
  GraftCheckFile(GraftGet32(bytes, GRAFT_BIG_ENDIAN) == GRAFT_LIME_MAGIC, source->path,
                 "is corrupt: no LIME record begins at byte %" PRId64, offset);
  *record = (GraftLimeRecord){.flags = GraftGet32(bytes + FLAGS_AT, GRAFT_BIG_ENDIAN) & UINT16_MAX, .start = offset + HEADER_BYTES};
  for (int k = 0; k < GRAFT_LIME_TYPE_BYTES && bytes[TYPE_AT + k]; k++) record->type[k] = GraftPrintable((char)bytes[TYPE_AT + k]);
  size = GraftGet64(bytes + SIZE_AT, GRAFT_BIG_ENDIAN);
  GraftCheckFile(size <= (uint64_t)source->size && record->start + Padded((int64_t)size) <= source->size, source->path,
                 "is cut short: its LIME record '%s' promises %" PRIu64 " bytes and their padding, but %" PRId64 " are left", record->type,
                 size, source->size - record->start);
  record->size = (int64_t)size;
  record->next = record->start + Padded(record->size);
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  XML_Parser        parser;
  const char       *root;
  int               depth, count;
  GraftHeaderValue *values, *open; /* the one whose element we are in, or NULL */
} Search;

/* Expat puts an element's namespace and a space before its name. */
static void EnterElement(void *context, const XML_Char *qualified, PETSC_UNUSED const XML_Char **attributes)
{
  Search     *search = context;
  const char *space = strrchr(qualified, ' '), *name = space ? space + 1 : qualified;

  if (search->open) GraftValueAppend(search->open, "<", 1); /* the text around an element is no number */
  if (++search->depth == 1 && strcmp(name, search->root) != 0) (void)XML_StopParser(search->parser, XML_FALSE);
  for (int k = 0; search->depth == 2 && k < search->count; k++) {
    if (!strcmp(name, search->values[k].name) && !*search->values[k].text) search->open = &search->values[k];
  }
}

static void LeaveElement(void *context, PETSC_UNUSED const XML_Char *name)
{
  Search *search = context;

  if (search->open) GraftValueTrim(search->open);
  search->open = NULL;
  search->depth--;
}

static void TakeText(void *context, const XML_Char *text, int length)
{
  Search *search = context;

  if (search->open) GraftValueAppend(search->open, text, (size_t)length);
}

/* Without a document type there are no entities to expand or to fetch. */
static void RefuseDoctype(void *context, PETSC_UNUSED const XML_Char *name, PETSC_UNUSED const XML_Char *system,
                          PETSC_UNUSED const XML_Char *identifier, PETSC_UNUSED int has_subset)
{
  (void)XML_StopParser(((Search *)context)->parser, XML_FALSE);
}

static enum XML_Error Parse(Search *search, const char text[])
{
  enum XML_Error error;

  search->parser = XML_ParserCreateNS(NULL, ' ');
  if (!search->parser) return XML_ERROR_NO_MEMORY;
  XML_SetUserData(search->parser, search);
  XML_SetElementHandler(search->parser, EnterElement, LeaveElement);
  XML_SetCharacterDataHandler(search->parser, TakeText);
  XML_SetStartDoctypeDeclHandler(search->parser, RefuseDoctype);
  (void)XML_Parse(search->parser, text, (int)strlen(text), XML_TRUE);
  error = XML_GetErrorCode(search->parser);
  XML_ParserFree(search->parser);
  return error;
}

PetscErrorCode GraftLimeReadXml(const GraftGaugeSource *source, const GraftLimeRecord *record, const char root[], bool is_required,
                                int count, GraftHeaderValue values[])
{
  Search         search                   = {.root = root, .count = count, .values = values};
  char           text[MOST_XML_BYTES + 1] = "";
  enum XML_Error error;

  PetscFunctionBegin;
  PetscCall(GraftGaugeSourceRead(source, record->start, (size_t)PetscMin(record->size, MOST_XML_BYTES), text));
  error = Parse(&search, text + strspn(text, " \t\r\n"));
  PetscCheck(error != XML_ERROR_NO_MEMORY, PETSC_COMM_SELF, PETSC_ERR_MEM, "%s: out of memory while parsing XML", source->path);
  GraftCheckFile(!error || !is_required || strlen(text) < MOST_XML_BYTES, source->path,
                 "is corrupt or not supported: its record '%s' has more than %d bytes of XML", record->type, MOST_XML_BYTES);
  GraftCheckFile(!error || !is_required, source->path, "is corrupt: its record '%s' is not a plain XML element %s: %s", record->type, root,
                 XML_ErrorString(error));
  for (int k = 0; error && k < count; k++) *values[k].text = '\0';
  PetscFunctionReturn(PETSC_SUCCESS);
}

size_t GraftLimeBegin(GraftGaugeMargin *margin, const char type[], unsigned flags, int64_t size)
{
  GraftByte *header = margin->bytes + margin->size;

  GraftPut32(header, GRAFT_BIG_ENDIAN, GRAFT_LIME_MAGIC);
  GraftPut32(header + FLAGS_AT, GRAFT_BIG_ENDIAN, VERSION << 16 | flags);
  GraftPut64(header + SIZE_AT, GRAFT_BIG_ENDIAN, (uint64_t)size);
  (void)snprintf((char *)header + TYPE_AT, GRAFT_LIME_TYPE_BYTES, "%s", type);
  margin->size += HEADER_BYTES;
  return margin->size;
}

void GraftLimeEnd(GraftGaugeMargin *margin, size_t payload)
{
  GraftPut64(margin->bytes + payload - HEADER_BYTES + SIZE_AT, GRAFT_BIG_ENDIAN, margin->size - payload);
  margin->size = (size_t)Padded((int64_t)margin->size);
}
