#include "tabular/keys/indexes.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "hbase/cells.h"
#include "hbase/hfile.h"
#include "hbase/hfile_block.h"
#include "hbase/hfile_search.h"

/* A region or a leaf of an index is looked into if it holds more than a step. Blocks are gathered into grains. */
enum { STEPS_IN_REGION = 20, GRAINS_IN_STEP = 8, WORKERS = 8, MOST_LEVELS = 16 };

typedef struct {
    const IndexSurvey *survey;
    guint64 step;
    KeySample *sample;
    GMutex lock;
} Work;

typedef struct {
    Work *work;
    Bytes start, end; /* a reference's file has another region's rows too */
    HFileSource source;
    Codec codec;
    guint64 position; /* the end of what has been counted */
    GString *grain;   /* its first key */
    guint64 grain_size;
} Walk;

typedef struct {
    guint64 offset, end;
    Bytes key;
} Entry;

static void add_to_sample(Work *work, Bytes key, guint64 size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&work->lock);
    if (size > 0)
        sample_add(work->sample, key, (double)size, 0);
}

static void end_grain(Walk *walk)
{
    add_to_sample(walk->work, bytes_of_buffer(walk->grain), walk->grain_size);
    walk->grain_size = 0;
}

static void count_stretch(Walk *walk, Bytes row, guint64 size)
{
    if (bytes_compare(row, walk->start) < 0 || (walk->end.len > 0 && bytes_compare(row, walk->end) >= 0))
        return;
    if (walk->grain_size == 0)
        g_string_append_len(g_string_truncate(walk->grain, 0), (const char *)row.data, (gssize)row.len);
    walk->grain_size += size;
    if (walk->grain_size >= walk->work->step / GRAINS_IN_STEP)
        end_grain(walk);
}

/* In a root each key has its length before it. Any other node begins with a list of where its entries begin. */
static Entry read_entry(WireReader *entries, WireReader *marks)
{
    Entry entry = {wire_get_u64(entries)};
    entry.end = entry.offset + wire_get_u32(entries);
    if (marks) {
        guint32 begins = wire_get_u32(marks);
        entry.key = wire_get_bytes(entries, wire_get_u32(&(WireReader){marks->rest}) - begins - sizeof(guint64) -
                                                sizeof(guint32));
    } else {
        entry.key = wire_get_bytes(entries, (size_t)block_get_vlong(entries));
    }
    return entry;
}

static bool report_damage(const Walk *walk, GError **error)
{
    return fail(error, ERROR_CORRUPT, "The file %s has a damaged index.", walk->source.name);
}

/* A node of level 1 points at data blocks. Each leaf lies just after its blocks, so that offsets give sizes. The
 * count is 0 unless it is the root. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by MOST_LEVELS
static bool walk_node(Walk *walk, guint64 offset, guint32 level, guint32 root_count, GError **error)
{
    const char *kind = root_count ? ROOT_INDEX_BLOCK : level == 1 ? LEAF_INDEX_BLOCK : MIDDLE_INDEX_BLOCK;
    g_autoptr(GByteArray) node =
        interrupt_check(error) ? hfile_read_block(&walk->source, offset, walk->codec, kind, error) : NULL;
    if (!node)
        return false;
    WireReader entries = {bytes_of_array(node)};
    size_t count = root_count ? root_count : wire_get_u32(&entries);
    WireReader marks = {wire_get_bytes(&entries, root_count ? 0 : (count + 1) * sizeof(guint32))};
    for (size_t i = 0; i < count; i++) {
        Entry entry = read_entry(&entries, root_count ? NULL : &marks);
        Pb__Cell first;
        if (entries.failed || !cells_parse_key(entry.key, &first) || entry.end <= walk->position)
            return report_damage(walk, error);
        if (level == 1 || (level == 2 && entry.end - walk->position <= walk->work->step))
            count_stretch(walk, first.row, entry.end - walk->position);
        else if (!walk_node(walk, entry.offset, level - 1, 0, error))
            return false;
        if (level <= 2)
            walk->position = entry.end;
    }
    return true;
}

/* Takes FAMILY/NAME. */
static bool walk_file(Walk walk, const char *region, const char *file, GError **error)
{
    const IndexSurvey *survey = walk.work->survey;
    g_autofree char *family = g_path_get_dirname(file);
    g_autofree char *base = g_path_get_basename(file);
    g_auto(StoreFileName) name = {};
    if (!store_file_name_parse(base, &name, error))
        return false;
    const char *table = survey->table;
    store_file_find_home(&name, &table, &region);
    g_autofree char *key = hfile_key(table, region, family, name.hfile);
    FileInfo info = {};
    g_autofree char *path = hfile_find(survey->store, key, &info, error);
    walk.source = (HFileSource){survey->store, key, info.size, hfile_open};
    g_auto(HFileTail) tail = {};
    if (!path || !hfile_read_tail(&walk.source, &tail, error))
        return false;
    if (tail.is_opaque)
        return fail(error, ERROR_FAILED, "The file %s is encrypted, or in a form that hbsh cannot read.", key);
    const Pb__FileTrailer *trailer = tail.trailer;
    if (trailer->data_index_count == 0)
        return true;
    if (trailer->num_data_index_levels < 1 || trailer->num_data_index_levels > MOST_LEVELS)
        return report_damage(&walk, error);
    walk.codec = tail.codec;
    bool walked = walk_node(&walk, trailer->load_on_open_data_offset, trailer->num_data_index_levels,
                            trailer->data_index_count, error);
    end_grain(&walk);
    return walked;
}

static guint64 size_of(const json_t *region)
{
    return (guint64)json_int(json_object_get(region, "load"), "storefile_size_mb") << 20;
}

static bool sample_region(void *context, size_t index, GError **error)
{
    Work *work = context;
    const json_t *region = json_array_get(work->survey->regions, index);
    const char *encoded = json_text(region, "encoded");
    g_autoptr(GString) start = json_unescaped(json_object_get(region, "start"));
    g_autoptr(GString) end = json_unescaped(json_object_get(region, "end"));
    g_autoptr(GString) grain = g_string_new(NULL);
    const json_t *files = json_object_get(work->survey->files, encoded);
    if (!files)
        return fail(error, ERROR_BUSY, "Region %s has just been split or merged. Try again.", encoded);
    if (size_of(region) <= work->step) {
        add_to_sample(work, bytes_of_buffer(start), size_of(region));
        return true;
    }
    Walk walk = {work, bytes_of_buffer(start), bytes_of_buffer(end), .grain = grain};
    json_each (file, files) {
        if (!walk_file(walk, encoded, json_string_value(file), error))
            return false;
    }
    return true;
}

bool indexes_sample(const IndexSurvey *survey, KeySample *sample, GError **error)
{
    guint64 total = 0;
    json_each (region, survey->regions)
        total += size_of(region);
    Work work = {survey, total / (guint64)survey->wanted / STEPS_IN_REGION, sample};
    g_mutex_init(&work.lock);
    bool done = parallel_run(&(Parallel){json_array_size(survey->regions), WORKERS, sample_region, NULL, &work}, error);
    g_mutex_clear(&work.lock);
    return done;
}
