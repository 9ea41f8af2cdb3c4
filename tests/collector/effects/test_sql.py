import pytest

from collector.effects.text.marks import UNKNOWN
from collector.effects.text.sql import CREATE, read_sql

LOSSES = {
    "drop-data": [
        "drop TABLE if exists a cascade",
        "select 1;\n-- it's\nDROP/**/DATABASE a",
        "alter table a drop column b",
        "do $$ begin drop schema a; end $$",
        "\\timing\ndrop table a",
        "begin; drop table a; rollback",
        "db.getCollection('a').drop()",
    ],
    "delete-all-rows": [
        "DELETE FROM a",
        "delete from a -- where id = 1",
        "delete from a where 1 = 1 returning id",
        "delete from a; select 1 from b where c",
        "with b as (select 1 where c) delete from a",
        "with b as (delete from a returning *) select 1 from b where c",
        "explain analyze delete from a",
        "truncate a",
        "delete from a; rollback",
        "begin; delete from a; commit; rollback",
        f"delete from {UNKNOWN}",
        "db.a.deleteMany( {} )",
    ],
    "update-all-rows": [
        "update a set b = 'where'",
        "update a set b = (select c from d where e)",
        f"update a set b = {UNKNOWN}",
        "db.a.updateMany({}, {$set: {b: 1}})",
    ],
    None: [
        "",
        "select 'drop table a', \"delete from b\" -- truncate c",
        "delete from a where id in (select id from b)",
        "delete from a limit 10",
        f"delete from a {UNKNOWN}",
        "begin; delete from a; rollback;",
        "explain delete from a",
        "select truncate(a, 2) from b for update",
        "insert into a values (1) on conflict (id) do update set b = 1",
        "create table a (b int references c on delete cascade on update set null)",
        "grant update, delete on a to b",
        "drop index a; alter table b drop constraint c",
        "db.a.deleteMany({b: 1}); print('db.dropDatabase()')",
    ],
}


@pytest.mark.parametrize(
    ("name", "text"), [(name, text) for name, texts in LOSSES.items() for text in texts]
)
def test_it_finds_the_statements_that_lose_data_wholesale(name, text):
    _, losses = read_sql(text, has_escapes=False)
    assert [found for found, _ in losses if found != CREATE] == [name] * bool(name)


@pytest.mark.parametrize(("has_escapes", "count"), [(False, 1), (True, 0)])
def test_a_backslash_escapes_a_quote_only_in_mysql(has_escapes, count):
    assert len(read_sql(r"select 'a\'; drop table b; --'", has_escapes)[1]) == count


def test_it_names_the_databases_that_a_script_switches_to():
    assert read_sql("use shop;\n\\c other\nselect 1", has_escapes=False)[0] == ["other", "shop"]


def test_it_reports_each_table_of_a_list():
    _, losses = read_sql("truncate a, b", has_escapes=False)
    assert losses == [("delete-all-rows", "a"), ("delete-all-rows", "b")]
