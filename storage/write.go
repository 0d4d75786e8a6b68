package storage

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/registryd/registryd/api"
)

// maxInsertRows keeps statements short, and few enough to stay in pgx's cache.
const maxInsertRows = 32

// A purged ID is written over its live row and the other way round. A trigger refuses another hash.
const upsertSchema = ` ON CONFLICT (context, id) DO UPDATE SET hash = excluded.hash, basis = excluded.basis, guid = excluded.guid,
	type = excluded.type, metadata = excluded.metadata, rule_set = excluded.rule_set, text = excluded.text`

// script turns changes into statements. New rows, the common case, gather into one
// INSERT for each table; any other statement first flushes those, which keeps the order.
type script struct {
	statements                    []statement
	schemas, references, versions insert
	err                           error
}

func statementsFor(changes []Change) ([]statement, error) {
	s := script{
		schemas:    insert{table: "schemas", suffix: upsertSchema},
		references: insert{table: "schema_references"},
		versions:   insert{table: "versions"},
	}
	contexts, feed := map[string]api.ContextMark{}, insert{table: "changes"}
	for i := range changes {
		c := &changes[i]
		for _, mark := range c.Rows.Contexts {
			contexts[mark.Name] = mark
		}
		s.purge(c.Rows.Schemas)
		for _, row := range c.Rows.Schemas {
			if !row.Purged {
				s.schema(row)
			}
		}
		for _, row := range c.Rows.Versions {
			s.version(row)
		}
		for _, row := range c.Rows.Settings {
			s.setting(row)
		}
		feed.add(c.Revision, c.Token, c.Time.UnixMilli(), c.Actor, string(c.Action), c.Subject, c.Version, c.ID, c.Detail, jsonColumn(&s, &c.Rows))
	}
	for _, name := range slices.Sorted(maps.Keys(contexts)) {
		s.run(`INSERT INTO contexts VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET max_id = excluded.max_id, deleted = excluded.deleted`,
			name, contexts[name].MaxID, contexts[name].Deleted)
	}
	head := changes[len(changes)-1].Head()
	s.run(`UPDATE head SET revision = $1, token = $2`, head.Revision, head.Token)
	return feed.flush(s.statements), s.err
}

func (s *script) run(sql string, args ...any) {
	s.flush()
	s.statements = append(s.statements, statement{sql, args})
}

func (s *script) flush() {
	s.statements = s.versions.flush(s.references.flush(s.schemas.flush(s.statements)))
}

// purge writes the purged ones among rows. They get statements of their own, since one upsert cannot touch a row twice.
func (s *script) purge(rows []Schema) {
	for chunk := range slices.Chunk(rows, maxInsertRows) {
		var keys []any
		for _, row := range chunk {
			if row.Purged {
				keys = append(keys, row.Context, row.ID)
			}
		}
		if len(keys) == 0 {
			continue
		}
		s.run(`DELETE FROM schema_references WHERE (context, schema_id) IN (`+placeholders(1, len(keys), 2)+`)`, keys...)
		for _, row := range chunk {
			if row.Purged {
				s.schemas.add(row.Context, row.ID, row.Hash[:], row.Basis, nil, nil, nil, nil, nil)
			}
		}
		s.flush()
	}
}

func (s *script) schema(row Schema) {
	s.schemas.add(row.Context, row.ID, row.Hash[:], row.Basis, row.GUID[:], string(row.Type),
		jsonColumn(s, row.Content.Metadata), jsonColumn(s, row.Content.RuleSet), []byte(row.Content.Text))
	for position, ref := range row.References {
		s.references.add(row.Context, row.ID, position, ref.Name, ref.Subject, ref.Version)
	}
}

func (s *script) version(row Version) {
	switch row.Step {
	case Added:
		var source []byte
		if row.Source != "" {
			source = []byte(row.Source)
		}
		s.versions.add(row.Subject, row.Number, row.Context, row.ID, row.Deleted, row.Time, row.Actor, source)
	case SoftDeleted:
		s.run(`UPDATE versions SET deleted = TRUE WHERE subject = $1 AND version = $2`, row.Subject, row.Number)
	case Removed:
		s.run(`DELETE FROM versions WHERE subject = $1 AND version = $2`, row.Subject, row.Number)
	}
}

func (s *script) setting(row api.Setting) {
	if row.Config == nil && row.Mode == "" {
		s.run(`DELETE FROM settings WHERE subject = $1`, row.Subject)
		return
	}
	s.run(`INSERT INTO settings VALUES ($1, $2, $3) ON CONFLICT (subject) DO UPDATE SET config = excluded.config, mode = excluded.mode`,
		row.Subject, jsonColumn(s, row.Config), string(row.Mode))
}

// jsonColumn returns a value's JSON text, or NULL for nil.
func jsonColumn[T any](s *script, value *T) *string {
	if value == nil {
		return nil
	}
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		s.err = err
	}
	return new(string(text))
}

// insert gathers rows for one table, each with all of its columns in order.
type insert struct {
	table, suffix string
	columns       int
	values        []any
}

func (i *insert) add(values ...any) {
	i.columns = len(values)
	i.values = append(i.values, values...)
}

func (i *insert) flush(statements []statement) []statement {
	if len(i.values) == 0 {
		return statements
	}
	for values := range slices.Chunk(i.values, maxInsertRows*i.columns) {
		statements = append(statements, statement{"INSERT INTO " + i.table + " VALUES " + placeholders(1, len(values), i.columns) + i.suffix, values})
	}
	i.values = nil
	return statements
}

// placeholders writes count parameters, numbered from first, in groups: "($1,$2),($3,$4)".
func placeholders(first, count, group int) string {
	text := make([]byte, 0, count*6)
	for n := range count {
		switch {
		case n == 0:
			text = append(text, "($"...)
		case n%group == 0:
			text = append(text, "),($"...)
		default:
			text = append(text, ",$"...)
		}
		text = strconv.AppendInt(text, int64(first+n), 10)
	}
	return string(append(text, ')'))
}
