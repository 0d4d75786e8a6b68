package transfer

import (
	"context"
	"fmt"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/subject"
)

// wantedVersion is a version that the source lists.
type wantedVersion struct {
	api.SubjectVersion
	deleted bool
}

// versionProperty is stored with a schema by Confluent. Others add it to each reply about a version.
const versionProperty = "confluent:version"

func (w wantedVersion) read(ctx context.Context, registry *client.Client) (api.Version, error) {
	v, err := registry.Version(ctx, w.Subject, w.Version, client.Deleted)
	if err != nil {
		return v, err
	}
	if subject.In(subject.Context(w.Subject), v.Subject) != w.Subject || v.Version != w.Version {
		return v, fmt.Errorf("the source answered with version %d of %q", v.Version, v.Subject)
	}
	v.Subject, v.Deleted = w.Subject, &w.deleted
	if !hasVersionProperty(v.Metadata) {
		return v, nil
	}
	// What the ID itself names is what consumers have been reading with.
	byID, err := registry.SchemaByID(ctx, v.ID)
	if err != nil {
		return v, err
	}
	v.Text, v.References = byID.Text, byID.References
	if !hasVersionProperty(byID.Metadata) {
		delete(v.Metadata.Properties, versionProperty)
	}
	if len(v.Metadata.Properties)+len(v.Metadata.Tags)+len(v.Metadata.Sensitive) == 0 {
		v.Metadata = nil
	}
	return v, nil
}

func hasVersionProperty(m *api.Metadata) bool { return m != nil && m.Properties[versionProperty] != "" }

// readBehindAlias reads an alias's own versions from GET /schemas, since calls on the subject answer for its target.
func (c *crawler) readBehindAlias(ctx context.Context, registry *client.Client, name string) error {
	scope, bare := subject.Split(name)
	versions := map[int]api.Version{}
	for _, deleted := range []bool{true, false} {
		seen := map[api.SubjectVersion]bool{}
		for v, err := range registry.Schemas(ctx, client.Prefix(bare), client.Param{Name: "deleted", Value: fmt.Sprint(deleted)}) {
			if err != nil {
				return err
			}
			place := api.SubjectVersion{Subject: v.Subject, Version: v.Version}
			if seen[place] {
				break
			}
			if seen[place] = true; subject.In(scope, v.Subject) == name {
				v.Subject, v.Deleted, v.Aliases = name, &deleted, nil
				versions[v.Version] = v
			}
		}
	}
	for _, v := range versions {
		if err := c.versions.add(v); err != nil {
			return err
		}
	}
	return nil
}
