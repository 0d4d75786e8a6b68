package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/bintest"
	"github.com/registryd/registryd/internal/pgtest"
	"github.com/registryd/registryd/schema"
)

// shop has a pair of files in each format. Each importer sorts before what it imports.
var shop = files{
	"schemas/a-order.avsc":       avro("Order", "id long", "to Address"),
	"schemas/types/address.avsc": avro("Address", "city string"),
	"schemas/bill.proto":         proto("// What is owed.\nmessage Bill { Money total = 1; }", "common/money.proto"),
	"schemas/common/money.proto": proto("message Money { int64 cents = 1; }"),
	"schemas/cart.json":          `{"type": "object", "properties": {"item": {"$ref": "types/item.json"}}}`,
	"schemas/types/item.json":    `{"type": "object", "properties": {"count": {"type": "integer", "maximum": 100}}}`,
}

// shopBreaks breaks each imported file of shop.
var shopBreaks = files{
	"schemas/types/address.avsc": avro("Address", "city long"),
	"schemas/common/money.proto": proto("message Money { int32 cents = 1; }"),
	"schemas/types/item.json":    `{"type": "object", "properties": {"count": {"type": "integer", "maximum": 10}}}`,
}

func allOfShop(outcome api.Outcome) map[string]api.Outcome {
	return map[string]api.Outcome{
		"a-order": outcome, "address": outcome, "bill": outcome, "common/money.proto": outcome, "cart": outcome, "item": outcome,
	}
}

func TestCheckStoresNothingAndPushStoresOnce(t *testing.T) {
	t.Parallel()
	bintest.EachDatabase(t, func(t *testing.T, database string) {
		s := newSiteOn(t, database, shop)
		wantOutcomes(t, s.Run(t, "check", "schemas", "-o", "json").Want(0), allOfShop(api.NewSubject))
		equal(t, s.Run(t, "subjects").Want(0).Stdout, "")

		wantOutcomes(t, s.Run(t, "push", "schemas", "-o", "json").Want(0), allOfShop(api.NewSubject))
		equal(t, s.latest(t, "a-order").References, []api.Reference{{Name: "shop.Address", Subject: "address", Version: 1}})
		equal(t, s.latest(t, "bill").References, []api.Reference{{Name: "common/money.proto", Subject: "common/money.proto", Version: 1}})
		equal(t, s.latest(t, "cart").References, []api.Reference{{Name: "types/item.json", Subject: "item", Version: 1}})

		feed := s.Run(t, "changes").Want(0).Stdout
		wantOutcomes(t, s.Run(t, "push", "schemas", "-o", "json").Want(0), allOfShop(api.Unchanged))
		equal(t, s.Run(t, "changes").Want(0).Stdout, feed)
	})
}

func TestPushIsAllOrNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, shop)
	s.Run(t, "push", "schemas").Want(0)
	feed := s.Run(t, "changes").Want(0).Stdout

	files{"schemas/extra.avsc": avro("Extra", "n int")}.write(t, s.Dir)
	shopBreaks.write(t, s.Dir)
	s.Run(t, "push", "schemas").Want(1, "address (schemas/types/address.avsc): refused", "common/money.proto (schemas/common/money.proto): refused",
		"item (schemas/types/item.json): refused", "A record that breaks", "Fix:", "Nothing was stored")

	shop.write(t, s.Dir)
	files{"schemas/invalid.avsc": avro("Invalid", "a long", "b strnig")}.write(t, s.Dir)
	s.Run(t, "push", "schemas").Want(2, "schemas/invalid.avsc:3:", "strnig")
	equal(t, s.Run(t, "changes").Want(0).Stdout, feed)
}

func TestForcedPushIsRecorded(t *testing.T) {
	t.Parallel()
	s := newSite(t, files{"order.avsc": avro("Order", "id int")})
	s.register(t, "order", api.Schema{Text: avro("Order", "id long")})
	s.Run(t, "push", "order.avsc", "--force").Want(0, "new version 2")
	s.Run(t, "changes").Want(0, "force-register  order  version 2")
}

func TestFailOnMigrationRequired(t *testing.T) {
	t.Parallel()
	s := newSite(t, files{"old/order.avsc": avro("Order", "id long"), "order.avsc": avro("Order", "id long", "n int 0")})
	s.Run(t, "push", "old").Want(0)
	for _, command := range [][]string{
		{"diff", "old/order.avsc", "order.avsc"}, {"check", "order.avsc", "--against", "old"},
		{"check", "order.avsc", "--against", "old", "--level", "none"}, {"check", "order.avsc"}, {"push", "order.avsc"},
	} {
		s.Run(t, append(command, "--fail-on", "migration-required")...).Want(1, "migration-required")
		equal(t, s.latest(t, "order").Version, 1)
		s.Run(t, command...).Want(0, "migration-required")
	}
}

func TestAFileAloneGetsTheAnswerOfItsFolder(t *testing.T) {
	t.Parallel()
	s := newSite(t, shop)
	s.Run(t, "push", "schemas").Want(0)
	for path := range shop {
		answer := s.Run(t, "check", path, "-o", "json").Want(0)
		for _, r := range decoded[api.BatchResult](t, answer).Results {
			if r.Outcome != api.Unchanged {
				t.Errorf("checking %s alone: %s is %s", path, r.Subject, r.Outcome)
			}
		}
	}
}

func TestReferencesToSubjectsThatOnlyTheRegistryHas(t *testing.T) {
	t.Parallel()
	s := newSite(t, shop)
	s.Run(t, "push", "schemas").Want(0)
	other := s.node.Command(files{
		"visit.avsc":   avro("Visit", "at Address"),
		"refund.proto": proto("message Refund { Money back = 1; }", "common/money.proto"),
		"wish.json":    `{"$ref": "types/item.json"}`,
	}.write(t, t.TempDir()))
	other.Run(t, "push", ".").Want(0, "3 new subjects")
	for subject, target := range map[string]string{"visit": "address", "refund": "common/money.proto", "wish": "item"} {
		equal(t, s.latest(t, subject).References[0].Subject, target)
	}
}

func TestReferencesByID(t *testing.T) {
	t.Parallel()
	s := newSite(t, files{
		"a.json":     `{"$id": "https://example.com/schemas/order", "properties": {"to": {"$ref": "address#/$defs/city"}}}`,
		"b.json":     `{"$ref": "https://example.com/schemas/address"}`,
		"place.json": `{"$id": "https://example.com/schemas/address", "$defs": {"city": {"type": "string"}}}`,
	})
	s.Run(t, "push", ".").Want(0)
	equal(t, s.latest(t, "a").References, []api.Reference{{Name: "address", Subject: "place", Version: 1}})
	equal(t, s.latest(t, "b").References[0].Subject, "place")
}

func TestCheckPointsOutWhatALevelLetsPass(t *testing.T) {
	t.Parallel()
	s := newSite(t, files{
		"ordres-value.avsc": avro("Order", "id long"),
		"orders-key.avsc":   avro("Key", "id long", "region int 0"),
		"orders-value.avsc": avro("Order", "id long", "note string"),
		"address.avsc":      avro("Address", "city string", "zip int 0"),
		"bill.proto":        proto("message Bill { Money total = 1; }", "money.proto"),
		"money.proto":       proto("message Money { int64 cents = 1; }"),
	})
	s.register(t, "orders-key", api.Schema{Text: avro("Key", "id long")})
	s.register(t, "orders-value", api.Schema{Text: avro("Order", "id long")})
	s.register(t, "orders-value", api.Schema{Text: avro("Order", "id long", `note string ""`)})
	s.register(t, "address", api.Schema{Text: avro("Address", "city string")})
	s.register(t, "visit", api.Schema{Text: avro("Visit", "at Address"), References: []api.Reference{{Name: "shop.Address", Subject: "address", Version: 1}}})
	s.register(t, "money", api.Schema{Type: schema.Protobuf, Text: proto("message Money { int64 cents = 1; }")})

	s.Run(t, "check", "ordres-value.avsc").Want(0, "new subject", `Did you mean "orders-value"?`)
	s.Run(t, "check", "orders-key.avsc").Want(0, "Warning:", "partition")
	s.Run(t, "check", "orders-value.avsc").Want(0, "Warning: This schema cannot read all records of version 1.")
	s.Run(t, "check", "address.avsc").Want(0, "Subjects that refer to this one: visit.")
	s.Run(t, "check", "bill.proto").Want(0, `not judged against the subject "money"`)
}

func TestManifestNamesSubjectsAndExcludesFiles(t *testing.T) {
	t.Parallel()
	s := newSite(t, files{
		"registryd.yaml": `
exclude: [package.json, samples/]
files:
  avro/order.avsc:
    subjects: [orders-value, ":.staging:orders-value"]
    metadata:
      properties: {owner: checkout}
  avro/address.avsc:
    subject: shop.Address
`,
		"avro/order.avsc": avro("Order", "to Address"), "avro/address.avsc": avro("Address", "city string"),
		"package.json": "{}", "samples/order.json": "[]", ".hidden/x.avsc": "", "avro/._order.avsc": "\x00",
	})
	wantOutcomes(t, s.Run(t, "push", ".", "-o", "json").Want(0),
		map[string]api.Outcome{"shop.Address": api.NewSubject, "orders-value": api.NewSubject, ":.staging:orders-value": api.NewSubject})
	equal(t, s.latest(t, "orders-value").Metadata.Properties, map[string]string{"owner": "checkout"})
	s.Run(t, "check", "avro/order.avsc").Want(0, "3 unchanged")
}

func TestCheckDoesNotActOnAStaleRegistry(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	s := newSiteOn(t, cluster.URL, files{"order.avsc": avro("Order", "id long")})
	s.Run(t, "push", ".").Want(0)
	cluster.Crash()
	s.Run(t, "check", ".").Want(2, "unavailable")
	s.Run(t, "pull", "copy").Want(2, "unavailable")
	s.node.Kill()
	s.Run(t, "check", ".").Want(2, "--url")
}

// BenchmarkCheck judges a thousand changed files in all formats, in groups that share an import.
func BenchmarkCheck(b *testing.B) {
	tree := files{}
	for dir, extra := range map[string]int{"old": 0, "new": 1} {
		for i := range 334 {
			shared := i - i%10
			var avroFields, protoFields, properties, imports []string
			for n := range 15 + extra {
				avroFields = append(avroFields, fmt.Sprintf("f%d long 0", n))
				protoFields = append(protoFields, fmt.Sprintf("int64 f%d = %d;", n, n+2))
				properties = append(properties, fmt.Sprintf(`"f%d": {"type": "integer"}`, n))
			}
			if i != shared {
				avroFields = append(avroFields, fmt.Sprintf("shared A%d", shared))
				protoFields = append(protoFields, fmt.Sprintf("P%d shared = 1;", shared))
				properties = append(properties, fmt.Sprintf(`"shared": {"$ref": "j%d.json"}`, shared))
				imports = append(imports, fmt.Sprintf("p%d.proto", shared))
			}
			tree[fmt.Sprintf("%s/a%d.avsc", dir, i)] = avro(fmt.Sprint("A", i), avroFields...)
			tree[fmt.Sprintf("%s/p%d.proto", dir, i)] = proto(fmt.Sprintf("message P%d { %s }", i, strings.Join(protoFields, "\n")), imports...)
			tree[fmt.Sprintf("%s/j%d.json", dir, i)] = fmt.Sprintf(
				`{"title": "J%d", "type": "object", "additionalProperties": false, "properties": {%s}}`, i, strings.Join(properties, ","))
		}
	}
	command := bintest.Serve(b, ":memory:").Command(tree.write(b, b.TempDir()))
	command.Run(b, "push", "old").Want(0)
	for name, args := range map[string][]string{"registry": {"check", "new"}, "offline": {"check", "new", "--against", "old"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				command.Run(b, args...).Want(0, "1002 new versions")
			}
		})
	}
}
