package storage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/registryd/registryd/api"
)

// maxKeys is how many keys one query asks for.
const maxKeys = 256

const selectHead = `SELECT revision, token, format FROM head`

// errIncomplete keeps a node from taking half of a restore for a registry that has lost its schemas.
var errIncomplete = errors.New("the database is incomplete: a restore is under way, or did not finish")

// Head returns the database's current state.
func (s *Store) Head(ctx context.Context) (Head, error) { return readHead(ctx, s.db.urgent()) }

func readHead(ctx context.Context, q querier) (head Head, err error) {
	format, found := 0, errIncomplete
	err = q.query(ctx, sqlf(selectHead), []any{&head.Revision, &head.Token, &format}, func() error {
		found = checkFormat(format)
		return nil
	})
	return head, cmp.Or(err, found)
}

// Replay calls each with the state and the rows that every change led to, from the given revision on.
func (s *Store) Replay(ctx context.Context, from int64, each func(Head, Rows) error) error {
	return replay(ctx, s.db.urgent(), from, each)
}

func replay(ctx context.Context, q querier, from int64, each func(Head, Rows) error) error {
	var (
		head   Head
		effect []byte
	)
	return q.query(ctx, sqlf(`SELECT revision, token, effect FROM changes WHERE revision >= $1 ORDER BY revision`, from),
		[]any{&head.Revision, &head.Token, &effect}, func() error {
			var rows Rows
			if err := json.Unmarshal(effect, &rows); err != nil {
				return err
			}
			return each(head, rows)
		})
}

// Changes returns up to limit changes in order, starting with the given revision, without their rows.
func (s *Store) Changes(ctx context.Context, from int64, limit int) ([]Change, error) {
	var (
		changes []Change
		c       Change
		millis  int64
	)
	err := s.db.query(ctx, sqlf(`SELECT revision, token, created_at, actor, action, subject, version, schema_id, detail
		FROM changes WHERE revision >= $1 ORDER BY revision LIMIT $2`, from, limit),
		[]any{&c.Revision, &c.Token, &millis, &c.Actor, (*string)(&c.Action), &c.Subject, &c.Version, &c.ID, &c.Detail},
		func() error {
			c.Time = time.UnixMilli(millis).UTC()
			changes = append(changes, c)
			return nil
		})
	return changes, err
}

// Contents calls each with the text, metadata and rules of those IDs that are not purged.
func (s *Store) Contents(ctx context.Context, contextName string, ids []int, each func(Hash, api.Schema)) error {
	var hash, metadata, ruleSet, text []byte
	for chunk := range slices.Chunk(ids, maxKeys) {
		args := []any{contextName}
		for _, id := range chunk {
			args = append(args, id)
		}
		sql := `SELECT hash, metadata, rule_set, text FROM schemas
			WHERE type IS NOT NULL AND context = $1 AND id IN ` + placeholders(2, len(chunk), len(chunk))
		err := s.db.query(ctx, statement{sql, args}, []any{&hash, &metadata, &ruleSet, &text}, func() (err error) {
			content := api.Schema{Text: string(text)}
			if content.Metadata, err = fromJSONColumn[api.Metadata](metadata); err != nil {
				return err
			}
			if content.RuleSet, err = fromJSONColumn[api.RuleSet](ruleSet); err != nil {
				return err
			}
			each(Hash(hash), content)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Sources returns the texts as submitted of those versions that have one.
// The ID in each key guards against a version number that has since been used again.
func (s *Store) Sources(ctx context.Context, keys []SourceKey) (map[SourceKey]string, error) {
	var (
		sources = map[SourceKey]string{}
		key     SourceKey
		source  []byte
	)
	for chunk := range slices.Chunk(keys, maxKeys) {
		var args []any
		for _, k := range chunk {
			args = append(args, k.Subject, k.Version)
		}
		sql := `SELECT subject, version, schema_id, source FROM versions
			WHERE source IS NOT NULL AND (subject, version) IN (` + placeholders(1, len(args), 2) + `)`
		err := s.db.query(ctx, statement{sql, args}, []any{&key.Subject, &key.Version, &key.ID, &source}, func() error {
			sources[key] = string(source)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// SourceKey names a version and the ID that it holds.
type SourceKey struct {
	Subject     string
	Version, ID int
}

func fromJSONColumn[T any](text []byte) (*T, error) {
	if text == nil {
		return nil, nil
	}
	value := new(T)
	return value, json.Unmarshal(text, value)
}
