// Navigation in a document. value.c reads values, and pointer.c computes JSON pointers.
#include "api/json/field.h"

#include "api/base/text.h"

#include <string.h>

static Field make_field(const Document *document, const cJSON *node) {
    const char *text = node && cJSON_IsNumber(node) ? document->text + node->valueint : nullptr;
    return (Field){.document = document, .node = node, .text = text};
}

Field field_get_root(const Document *document) {
    return make_field(document, document->root);
}

Field field_get(Field object, const char *name) {
    if (object.missing)
        return object;
    const cJSON *member =
        cJSON_IsObject(object.node) ? cJSON_GetObjectItemCaseSensitive(object.node, name) : nullptr;
    if (member)
        return make_field(object.document, member);
    return (Field){.document = object.document, .node = object.node, .missing = name};
}

FieldKind field_get_kind(Field field) {
    if (field.text && *field.text == '[')
        return FIELD_ARRAY;
    if (field.text)
        return *field.text == 'n' ? FIELD_ABSENT : FIELD_NUMBER;
    if (field.missing || !field.node)
        return FIELD_ABSENT;
    if (cJSON_IsObject(field.node))
        return FIELD_OBJECT;
    if (cJSON_IsArray(field.node))
        return FIELD_ARRAY;
    return cJSON_IsString(field.node) ? FIELD_STRING : FIELD_BOOL;
}

bool field_expect(Field field, FieldKind kind) {
    static const char *const names[] = {"null",     "true or false", "a number",
                                        "a string", "an array",      "an object"};
    const FieldKind found = field_get_kind(field);
    if (found == kind)
        return field_is_ok(field);
    if (field.missing)
        return field_raise(field, ERROR_MISSING_FIELD, "is required");
    return field_fail(field, "must be %s, not %s", names[kind], names[found]);
}

static void check_unknown_member(Field member, const char *names, bool is_allowed) {
    int length = 0;
    const char *similar = text_find_similar_word(names, member.node->string, &length);
    if (similar)
        field_raise(member, ERROR_UNKNOWN_FIELD,
                    "is not a known field; it may be a misspelling of `%.*s`", length, similar);
    else if (!is_allowed)
        field_raise(member, ERROR_UNKNOWN_FIELD, "is not a known field; those here are: %s", names);
}

static bool check_members(Field field, const char *names, bool allow_unknown) {
    if (!field_expect(field, FIELD_OBJECT))
        return false;
    uint64_t seen = 0;
    for (const cJSON *node = field.node->child; node && field_is_ok(field); node = node->next) {
        const int index = text_find_word(names, node->string);
        const uint64_t bit = index < 0 ? 0 : (uint64_t)1 << (unsigned)index;
        if (!bit)
            check_unknown_member(make_field(field.document, node), names, allow_unknown);
        else if (seen & bit)
            field_raise(make_field(field.document, node), (ErrorCode){422, "duplicate_field"},
                        "is given twice; keep one");
        seen |= bit;
    }
    return field_is_ok(field);
}

bool field_expect_object(Field field, const char *names) {
    return check_members(field, names, false);
}

bool field_expect_message(Field field, const char *names) {
    return check_members(field, names, true);
}

bool field_has_members(Field object) {
    if (field_get_kind(object) != FIELD_OBJECT)
        return false;
    for (const cJSON *node = object.node->child; node; node = node->next)
        if (field_is_present(make_field(object.document, node)))
            return true;
    return false;
}

void field_reject_members(Field object, const char *names, const char *location) {
    if (field_get_kind(object) != FIELD_OBJECT)
        return;
    for (const cJSON *node = object.node->child; node; node = node->next) {
        const Field member = make_field(object.document, node);
        if (field_is_present(member) && text_find_word(names, node->string) >= 0)
            field_raise(member, ERROR_UNKNOWN_FIELD, "belongs %s", location);
    }
}

int field_select_one(Field object, const char *names, Field *member) {
    if (!field_expect(object, FIELD_OBJECT))
        return -1;
    int found = -1;
    for (const cJSON *node = object.node->child; node; node = node->next) {
        const Field candidate = make_field(object.document, node);
        const int index = text_find_word(names, node->string);
        if (index < 0 || !field_is_present(candidate))
            continue;
        if (found >= 0) {
            field_fail(candidate, "cannot be given with `%s`; keep one", member->node->string);
            return -1;
        }
        found = index;
        *member = candidate;
    }
    if (found < 0)
        field_raise(object, ERROR_MISSING_FIELD, "needs one of: %s", names);
    return found;
}

// Returns the comma or bracket after the item at `text` in an array of numbers.
static const char *find_item_end(const char *text) {
    for (int depth = 0; depth > 0 || (*text != ',' && *text != ']'); text++)
        depth += (*text == '[') - (*text == ']');
    return text;
}

size_t field_count_items(Field array, size_t low, size_t high) {
    if (!field_expect(array, FIELD_ARRAY))
        return 0;
    size_t count = 0;
    if (array.text)
        for (const char *at = array.text; *at != ']'; at = find_item_end(at + 1))
            count++;
    else
        count = (size_t)cJSON_GetArraySize(array.node);
    if (count >= low && count <= high)
        return count;
    if (low == high)
        field_fail(array, "must have %zu items, not %zu", low, count);
    else if (count < low)
        field_fail(array, "has %zu items, but needs at least %zu", count, low);
    else
        field_raise(array, ERROR_TOO_LARGE, "has %zu items; the limit is %zu", count, high);
    return 0;
}

Field field_get_first(Field array) {
    if (!array.text)
        return make_field(array.document, array.node ? array.node->child : nullptr);
    array.text = document_skip_space(array.text + 1);
    return array;
}

Field field_get_next(Field item) {
    const bool within_text = item.text && item.text != item.document->text + item.node->valueint;
    if (!within_text)
        return make_field(item.document, item.node ? item.node->next : nullptr);
    const char *end = find_item_end(item.text);
    if (*end == ']')
        return make_field(item.document, nullptr);
    item.text = document_skip_space(end + 1);
    return item;
}
