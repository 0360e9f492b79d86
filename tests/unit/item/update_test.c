/* Updates and projections. */
#include "support.h"

#define INVALID "Invalid UpdateExpression: "
#define WRONG_TYPE "An operand in the update expression has an incorrect data type"
#define BAD_PATH "The document path provided in the update expression is invalid for update"
#define TOO_LARGE "Item size to update has exceeded the maximum allowed size"
#define REWRITE " with each other; must remove or rewrite one of these paths; "

static enum status run(struct placeholders *placeholders, const char *text, bytes_t before,
                       const struct update **update, struct item *after)
{
    TRY(update_parse(scope, placeholders, bytes_of(text), update));
    TRY(update_apply(scope, *update, before, after));
    assert_true(item_well_formed(*after));
    return ST_OK;
}

/* Inputs are "ITEM|EXPRESSION", or just an expression. */
static bytes_t take_item(const char **text)
{
    const char *start = *text, *bar = strchr(start, '|');
    *text = bar ? bar + 1 : start;
    return bar ? attributes_from(text_of("%.*s", (int)(bar - start), start)) : BYTES("");
}

static const char *apply(const char *text)
{
    bytes_t before = take_item(&text);
    const struct update *update;
    struct item after;
    enum status status = run(usual_placeholders(), text, before, &update, &after);
    return status ? outcome(status) : show_attributes(after.attributes);
}

static const char *report(const char *text)
{
    bytes_t before = take_item(&text);
    const struct update *update = NULL;
    struct item after = {0};
    assert_ok(run(usual_placeholders(), text, before, &update, &after));
    struct buffer old = new_buffer(), new = new_buffer();
    update_report(update, before, &old);
    update_report(update, after.attributes, &new);
    return text_of("%s %s", show_attributes(buffer_bytes(&old)),
                   show_attributes(buffer_bytes(&new)));
}

static const char *project_item(bytes_t item, const char *text)
{
    const struct projection *projection;
    enum status status = projection_parse(scope, usual_placeholders(), bytes_of(text), &projection);
    if (status)
        return outcome(status);
    struct buffer out = new_buffer();
    projection_apply(projection, item, &out);
    return show_attributes(buffer_bytes(&out));
}

static const char *project(const char *text)
{
    return project_item(attributes_from("{a:1,l:[0,1,{j:1,k:2}],m:{e:{},k:[5]}}"), text);
}

static void actions(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        apply, {"{b:0}|set c = :x, a = :m, #dot = :1", "{a:{k:1},b:0,c:'x',x.y:1}"},
        {"{a:1,b:2}|SET a = b, b = a", "{a:2,b:1}"}, {"{a:5}|SET b = a REMOVE a", "{b:5}"},
        {"{a:20}|SET a = (a - :7)", "{a:13}"},
        {"{a:0.7,b:0.4}|SET a = a - b, b = a + b", "{a:0.3,b:1.1}"},
        {"{b:5}|SET a = if_not_exists(a, :0) + :1, b = if_not_exists(b, gone)", "{a:1,b:5}"},
        {"{l:[1]}|SET l = list_append(list_append(:l, l), if_not_exists(gone, :l))", "{l:[9,1,9]}"},
        {"{l:[0,1]}|SET l[7] = :7, l[3] = :3, l[0] = :x", "{l:['x',1,3,7]}"},
        {"{l:[0,1,2,3]}|REMOVE l[2], l[0], l[9] SET l[1] = :x", "{l:['x',3]}"},
        {"{m:{l:[{a:1}]}}|SET m.l[0].b = :2 REMOVE m.l[0].a, m.gone, gone", "{m:{l:[{b:2}]}}"},
        {"{a:-237.9,s:<<'a','y'>>}|ADD a :10, n :2, s :ss, t :ns",
         "{a:-227.9,n:2,s:<<'a','x','y'>>,t:<<1,2>>}"},
        {"{s:<<'a','y'>>,t:<<1>>}|DELETE s :ss, t :ns, gone :ss", "{s:<<'a'>>}"});
}

static void items_that_do_not_suit(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        apply, {"SET m.k = :1", BAD_PATH}, {"REMOVE m.k", BAD_PATH},
        {"{m:{}}|SET m[0] = :1", BAD_PATH}, {"{l:[]}|SET l.k = :1", BAD_PATH},
        {"{l:[]}|SET l[0].k = :1", BAD_PATH},
        {"SET m.k = gone + :1",
         "The provided expression refers to an attribute that does not exist in the item"},
        {"{a:'x'}|SET a = :1 + a", WRONG_TYPE}, {"{a:'x'}|SET a = list_append(a, :l)", WRONG_TYPE},
        {"{a:'x'}|ADD a :1", WRONG_TYPE}, {"{a:<<1>>}|ADD a :ss", WRONG_TYPE},
        {"{a:['x']}|DELETE a :ss", WRONG_TYPE},
        {"{a:1e38}|ADD a :1", "Attempting to store more than 38 ..."},
        {"{a:9e125}|SET a = a + a", "Number overflow. ..."});
}

static void faulty_updates(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        apply, {"", INVALID "The expression can not be empty;"},
        {"INVALID SYNTAX HERE",
         INVALID "Syntax error; token: \"INVALID\", near: \"INVALID SYNTAX\""},
        {"SET _x = :1", INVALID "Syntax error; token: \"_\", near: \"SET _x\""},
        {"SET a = :1 + :2 + :3", INVALID "Syntax error; token: \"+\", near: \":2 + :3\""},
        {"ADD a b", INVALID "Syntax error; token: \"b\", near: \"a b\""},
        {"SET a = f(b), name = :1",
         INVALID "Attribute name is a reserved keyword; reserved keyword: name"},
        {"SET a = size(b)",
         INVALID "The function is not allowed in an update expression; function: size"},
        {"SET a = :gone set b = :1",
         INVALID "The \"SET\" section can only be used once in an update expression;"},
        {"SET a = :gone, #gone = :1", INVALID "An expression attribute name used ..."},
        {"SET a.b[1] = :x + :1 REMOVE #a",
         INVALID "Two document paths overlap" REWRITE "path one: [a, b, [1]], path two: [a]"},
        {"REMOVE a[0], b, a.b",
         INVALID "Two document paths conflict" REWRITE "path one: [a, [0]], path two: [a, b]"},
        {"ADD a :l", INVALID
         "Incorrect operand type for operator or function; operator: ADD, operand type: LIST..."},
        {"DELETE a :1", INVALID "Incorrect operand type for operator or function; operator: "
                                "DELETE, operand type: NUMBER..."},
        {"SET a = a - :x", INVALID "Incorrect operand type for operator or function; operator or "
                                   "function: -, operand type: S"},
        {"SET a = if_not_exists(:1, :2)", INVALID
         "Operator or function requires a document path; operator or function: if_not_exists"});
}

static void reports_hold_only_the_updated_paths(UNUSED_STATE)
{
    CHECK_EXAMPLES(report, {"{m:{a:0,b:0},z:0}|SET m.a = :1 ADD n :2", "{m:{a:0}} {m:{a:1},n:2}"},
                   {"{m:{a:0,b:0}}|REMOVE m.a", "{m:{a:0}} {}"}, {"{l:[0]}|SET l[5] = :1", "{} {}"},
                   {"{l:[0,1,2]}|REMOVE l[1]", "{l:[1]} {l:[2]}"});
}

static const char *apply_to_value(const char *text, struct value value)
{
    const struct update *update;
    struct item after;
    return outcome(run(placeholder_v(value), text, attributes_from("{m:{}}"), &update, &after));
}

static void results_are_bounded(UNUSED_STATE)
{
    /* The map and the two names take five bytes. */
    bytes_t text = bytes_of(repeated("x", ITEM_SIZE_MAX - 4));
    assert_string_equal(apply_to_value("SET a = :v", (struct value){VALUE_S, bytes_skip(text, 1)}),
                        "accepted");
    assert_string_equal(apply_to_value("SET a = :v", (struct value){VALUE_S, text}), TOO_LARGE);

    struct value list = value_from(text_of("{'L':[{'S':'%s'}]}", text.data));
    const char *appends =
        text_of("SET a=%s:v%s", repeated("list_append(", 250), repeated(",:v)", 250));
    assert_string_equal(apply_to_value(appends, list), TOO_LARGE);
    assert_string_equal(apply_to_value(text_of("SET %s", numbered("a%zu=:v", ",", 500)), list),
                        TOO_LARGE);

    struct value deep =
        value_from(text_of("%s{'S':''}%s", repeated("{'L':[", 31), repeated("]}", 31)));
    assert_string_equal(apply_to_value("SET a = :v", deep), "accepted");
    assert_string_equal(apply_to_value("SET m.a = :v", deep), ITEM_TOO_DEEP);

    const char *sums = text_of("SET a = %s:1%s", repeated("(:1 + ", 300), repeated(")", 300));
    assert_string_equal(on_small_stack(apply, sums), "{a:301}");
}

static void projections(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        project, {"m.e, #a, gone", "{a:1,m:{e:{}}}"}, {"l[2].k, l[0]", "{l:[0,{k:2}]}"},
        {"m.k[1], l[2].gone, a.b", "{}"},
        {"!!!", "Invalid ProjectionExpression: Syntax error; token: \"!\", near: \"!!\""},
        {"a, :1", "Invalid ProjectionExpression: Syntax error; token: \":1\", near: \", :1\""},
        {"m, a, #a, m", "Invalid ProjectionExpression: Two document paths overlap" REWRITE
                        "path one: [a], path two: [a]"});
}

/* Picks parts of `whole` at random, and works out by hand what updating and projecting them give.
 */
struct model {
    struct random *random;
    struct value replacement;
    struct buffer sets, removals, paths;
};

static void add_path(struct buffer *list, const char *path, const char *suffix)
{
    buffer_printf(list, "%s%s%s", list->size ? "," : "", path, suffix);
}

static void choose(struct model *model, const char *outer, struct value whole,
                   struct buffer *updated, struct buffer *projected)
{
    bytes_t name;
    struct value part;
    for (size_t i = 0; value_next_part(&whole, &name, &part); i++) {
        const char *path = name.size
                               ? text_of("%s%s%.*s", outer, *outer ? "." : "", BYTES_ARG(name))
                               : text_of("%s[%zu]", outer, i);
        uint64_t choice = random_below(model->random, 6);
        struct value results[2] = {part, {VALUE_NONE}};
        if (choice < 2) {
            add_path(choice ? &model->sets : &model->removals, path, choice ? "=:v" : "");
            add_path(&model->paths, path, "");
            results[0] = choice ? model->replacement : results[1];
            results[1] = part;
        } else if (part.type >= VALUE_L) {
            struct buffer inner[2] = {new_buffer(), new_buffer()};
            choose(model, path, part, &inner[0], &inner[1]);
            results[0].payload = buffer_bytes(&inner[0]);
            results[1] =
                (struct value){inner[1].size ? part.type : VALUE_NONE, buffer_bytes(&inner[1])};
        }
        for (size_t j = 0; j < 2; j++) {
            if (results[j].type != VALUE_NONE && name.size)
                value_append_name(j ? projected : updated, name);
            if (results[j].type != VALUE_NONE)
                value_append(j ? projected : updated, results[j]);
        }
    }
}

static void random_paths_agree_with_a_model(UNUSED_STATE)
{
    struct random random = {4};
    for (int round = 0; round < 2000; round++) {
        struct model model = {&random, random_value(&random, 1), new_buffer(), new_buffer(),
                              new_buffer()};
        struct buffer updated = new_buffer(), projected = new_buffer();
        bytes_t before = random_attributes(&random);
        choose(&model, "", (struct value){VALUE_M, before}, &updated, &projected);
        if (model.paths.size == 0)
            continue;
        add_path(&model.removals, "gone", "");
        const char *text = text_of("REMOVE %s %s %s", buffer_text(&model.removals),
                                   model.sets.size ? "SET" : "", buffer_text(&model.sets));
        const struct update *update = NULL;
        struct item after = {0};
        assert_ok(run(placeholder_v(model.replacement), text, before, &update, &after));
        assert_bytes_equal(after.attributes, buffer_bytes(&updated));
        assert_true(update_changes(update, (bytes_t){model.paths.data, 1}));
        assert_false(update_changes(update, BYTES("z")));
        assert_string_equal(project_item(before, buffer_text(&model.paths)),
                            show_attributes(buffer_bytes(&projected)));
        empty_scope(NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCOPED(actions),
        SCOPED(items_that_do_not_suit),
        SCOPED(faulty_updates),
        SCOPED(reports_hold_only_the_updated_paths),
        SCOPED(results_are_bounded),
        SCOPED(projections),
        SCOPED(random_paths_agree_with_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
