package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/schema"
)

// wantRoundTrip pulls into dir and holds the folder to be unchanged, with the registry and without.
func (s site) wantRoundTrip(t *testing.T, dir string) {
	t.Helper()
	s.Run(t, "pull", dir).Want(0)
	want := map[string]api.Outcome{}
	for _, subject := range decoded[[]string](t, s.Run(t, "subjects", "-o", "json")) {
		want[subject] = api.Unchanged
	}
	wantOutcomes(t, s.Run(t, "check", dir, "-o", "json").Want(0), want)
	s.Run(t, "check", dir, "--against", dir).Want(0)
	s.Run(t, "pull", dir).Want(0, "0 files written")
}

func (s site) read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(s.Dir, path))
	must(t, err)
	return string(text)
}

func TestPullGivesBackWhatWasPushed(t *testing.T) {
	t.Parallel()
	s := newSite(t, shop)
	s.Run(t, "push", "schemas").Want(0)
	s.wantRoundTrip(t, "copy")
	equal(t, s.read(t, "copy/bill.proto"), shop["schemas/bill.proto"])
	equal(t, s.read(t, "copy/common/money.proto"), shop["schemas/common/money.proto"])
	if manifest := s.read(t, "copy/registryd.yaml"); strings.Contains(manifest, "a-order") {
		t.Errorf("the manifest lists what the files imply:\n%s", manifest)
	}
	other := newSite(t, nil)
	other.Run(t, "push", filepath.Join(s.Dir, "copy")).Want(0)
	for subject := range allOfShop("") {
		equal(t, other.latest(t, subject).GUID, s.latest(t, subject).GUID)
	}
}

func TestPullKeepsEditsUnlessTold(t *testing.T) {
	t.Parallel()
	s := newSite(t, files{"copy/b.avsc": "my edit"})
	s.register(t, "a", api.Schema{Text: `"int"`})
	s.register(t, "b", api.Schema{Text: `"long"`})
	s.Run(t, "pull", "copy").Want(2, "copy/b.avsc", "--overwrite")
	left, _ := filepath.Glob(filepath.Join(s.Dir, "copy", "*"))
	equal(t, len(left), 1)
	s.Run(t, "pull", "copy", "--overwrite").Want(0)
	equal(t, s.read(t, "copy/b.avsc"), "\"long\"\n")
}

func TestPullKeepsAwkwardSubjectsInsideTheFolder(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	for i, subject := range []string{
		"../escape", "../../escape.avsc", "a/../../escape.avsc", "/rooted.avsc", `back\slash`, ".hidden", "-flag", "with space", "Order", "order",
		"a/b", "a_b", "x.avsc", "x", "x.avsc/y.avsc", "node_modules/m.avsc", "registryd.yaml/r.avsc", "CON", "null", "123", "a: b", "#c", `"q'`, "50%", "注文",
		":.staging:order", ":.staging:../up.avsc", strings.Repeat("é", 120),
	} {
		s.register(t, subject, api.Schema{Text: avro(fmt.Sprint("R", i), "n int")})
	}
	s.register(t, "outside", api.Schema{Type: schema.Protobuf, Text: proto("message A {}")})
	s.register(t, "importer", api.Schema{
		Type: schema.Protobuf, Text: proto("message B { A a = 1; }", "../escape.proto"),
		References: []api.Reference{{Name: "../escape.proto", Subject: "outside", Version: 1}},
	})
	s.wantRoundTrip(t, "deep/er/copy")
	must(t, os.RemoveAll(filepath.Join(s.Dir, "deep/er/copy")))
	for _, dir := range []string{"deep/er", "deep", ""} {
		if err := os.Remove(filepath.Join(s.Dir, dir)); err != nil {
			t.Fatalf("pull wrote outside its folder: %v", err)
		}
	}
}

func TestPullKeepsMetadataAndRules(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.register(t, "order", api.Schema{
		Text: avro("Order", "id long"),
		Metadata: &api.Metadata{
			Properties: map[string]string{"owner": "a: b # c", "1.10": "1.10", "<<": "null", "": "two\nlines \"\\ \t\u2028\x7f😀", "empty": ""},
			Tags:       map[string][]string{"**.id": {"PII"}}, Sensitive: []string{"owner"},
		},
		RuleSet: &api.RuleSet{DomainRules: []api.Rule{{Name: "positive", Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Expr: "message.id > 0", OnFailure: "DLQ"}}},
	})
	s.register(t, "empty", api.Schema{Text: `"int"`, Metadata: &api.Metadata{}})
	s.wantRoundTrip(t, "copy")
	other := newSite(t, nil)
	other.Run(t, "push", filepath.Join(s.Dir, "copy")).Want(0)
	for _, subject := range []string{"order", "empty"} {
		equal(t, other.latest(t, subject).Schema, s.latest(t, subject).Schema)
	}
}

func TestPullKeepsReferencesToOlderVersions(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	for _, context := range []string{"", ":.staging:"} {
		s.register(t, context+"city", api.Schema{Text: avro("City", "name string")})
		city := []api.Reference{{Name: "shop.City", Subject: "city", Version: 1}}
		s.register(t, context+"address", api.Schema{Text: avro("Address", "city City", "floor int"), References: city})
		s.register(t, context+"order", api.Schema{Text: avro("Order", "to Address"), References: []api.Reference{{Name: "shop.Address", Subject: "address", Version: 1}}})
		s.register(t, context+"address", api.Schema{Text: avro("Address", "city City"), References: city})
	}
	s.wantRoundTrip(t, "copy")

	files{"followed/order.avsc": avro("Order", "to Address"), "followed/address.avsc": avro("Address", "city City"), "followed/city.avsc": avro("City", "name string")}.write(t, s.Dir)
	s.Run(t, "diff", "copy/order.avsc", "followed/order.avsc").Want(0, "floor", "field-removed")
	s.Run(t, "check", "followed", "--against", "copy").Want(0, "floor", "1 new version, 2 unchanged")

	// In another registry, version 1 of address would be the newer schema.
	other := newSite(t, nil)
	other.Run(t, "push", filepath.Join(s.Dir, "followed/address.avsc")).Want(0)
	other.Run(t, "push", filepath.Join(s.Dir, "copy/order.avsc")).Want(2, `this is not version 1 of "address"`)

	s.Run(t, "pull", "part", "--prefix", "order").Want(0, "1 subject")
	wantOutcomes(t, s.Run(t, "check", "part", "-o", "json").Want(0), map[string]api.Outcome{"order": api.Unchanged})
}

func TestPullOfNormalizedSchemas(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	for subject, sent := range map[string]api.Schema{
		"a": {Text: `{"type": "string", "z": 1, "a": 2}`},
		"p": {Type: schema.Protobuf, Text: proto("message P { Q second = 2; int32 first = 1; }\nmessage Q {}")},
	} {
		_, err := s.registry.Register(t.Context(), subject, api.Registration{Schema: sent}, client.Normalize)
		must(t, err)
	}
	s.wantRoundTrip(t, "copy")
}
