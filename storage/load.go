package storage

import (
	"context"

	"github.com/registryd/registryd/api"
)

// Loader receives the whole index, table by table in the order of these methods.
type Loader interface {
	PutContext(api.ContextMark)
	PutSchema(Schema)
	PutVersion(Version)
	PutSetting(api.Setting)
}

// Load reads every row, without texts, from one consistent state, and returns that state.
func (s *Store) Load(ctx context.Context, into Loader) (head Head, err error) {
	err = s.db.snapshot(ctx, func(q querier) error {
		if head, err = readHead(ctx, q); err != nil {
			return err
		}
		if err := s.db.checkComplete(ctx, q); err != nil {
			return err
		}
		if err := readContexts(ctx, q, into.PutContext); err != nil {
			return err
		}
		for _, load := range []func(context.Context, querier, Loader) error{loadSchemas, loadVersions, loadSettings} {
			if err := load(ctx, q, into); err != nil {
				return err
			}
		}
		return nil
	})
	return head, err
}

func readContexts(ctx context.Context, q querier, each func(api.ContextMark)) error {
	var row api.ContextMark
	return q.query(ctx, sqlf(`SELECT name, max_id, deleted FROM contexts`), []any{&row.Name, &row.MaxID, &row.Deleted}, func() error {
		each(row)
		return nil
	})
}

func loadSchemas(ctx context.Context, q querier, into Loader) error {
	var (
		references = map[api.ContextID][]api.Reference{}
		owner      api.ContextID
		ref        api.Reference
	)
	err := q.query(ctx, sqlf(`SELECT context, schema_id, name, subject, version FROM schema_references ORDER BY context, schema_id, position`),
		[]any{&owner.Context, &owner.ID, &ref.Name, &ref.Subject, &ref.Version}, func() error {
			references[owner] = append(references[owner], ref)
			return nil
		})
	if err != nil {
		return err
	}
	var (
		row        Schema
		hash, guid []byte
	)
	return q.query(ctx, sqlf(`SELECT context, id, hash, basis, guid, COALESCE(type, '') FROM schemas`),
		[]any{&row.Context, &row.ID, &hash, &row.Basis, &guid, (*string)(&row.Type)}, func() error {
			row.Hash, row.GUID, row.Purged = Hash(hash), GUID{}, row.Type == ""
			copy(row.GUID[:], guid)
			row.References = references[api.ContextID{Context: row.Context, ID: row.ID}]
			into.PutSchema(row)
			return nil
		})
}

func loadVersions(ctx context.Context, q querier, into Loader) error {
	var row Version
	return q.query(ctx, sqlf(`SELECT subject, version, context, schema_id, deleted, created_at, actor FROM versions`),
		[]any{&row.Subject, &row.Number, &row.Context, &row.ID, &row.Deleted, &row.Time, &row.Actor}, func() error {
			into.PutVersion(row)
			return nil
		})
}

func loadSettings(ctx context.Context, q querier, into Loader) error {
	var (
		row    api.Setting
		config []byte
	)
	return q.query(ctx, sqlf(`SELECT subject, config, mode FROM settings`), []any{&row.Subject, &config, (*string)(&row.Mode)}, func() (err error) {
		row.Config, err = fromJSONColumn[api.Config](config)
		into.PutSetting(row)
		return err
	})
}
