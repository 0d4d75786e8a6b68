package records

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	twmb "github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/schema/avro"
	"github.com/registryd/registryd/schema/avro/wire"
)

const (
	itemType = `{"type":"array","items":{"type":"record","name":"Item","fields":[
		{"name":"sku","type":"string"},{"name":"quantity","type":"int"},{"name":"price","type":"double"}]}}`
	oldOrder = `{"type":"record","name":"Order","fields":[{"name":"id","type":"int"},{"name":"customer","type":"string"},
		{"name":"legacy","type":"string"},{"name":"placed","type":"long"},{"name":"note","type":["null","string"]},{"name":"items","type":` + itemType + `}]}`
	newOrder = `{"type":"record","name":"Order","fields":[{"name":"id","type":"long"},{"name":"customer","type":"string"},
		{"name":"placed","type":"long"},{"name":"note","type":["null","string"]},{"name":"items","type":` + itemType + `},
		{"name":"currency","type":"string","default":"EUR"}]}`
)

var codecNames = []string{"null", "deflate", "snappy", "zstandard"}

type item struct {
	SKU      string  `avro:"sku"`
	Quantity int32   `avro:"quantity"`
	Price    float64 `avro:"price"`
}

type order struct {
	ID       int64   `avro:"id"`
	Customer string  `avro:"customer"`
	Legacy   string  `avro:"legacy"`
	Placed   int64   `avro:"placed"`
	Note     *string `avro:"note"`
	Items    []item  `avro:"items"`
	Currency string  `avro:"currency"`
}

func orders(n int) []order {
	random := rand.New(rand.NewPCG(1, 2))
	all := make([]order, n)
	for i := range all {
		o := order{ID: int64(i), Customer: fmt.Sprintf("customer-%d@example.com", random.IntN(50_000)), Legacy: "branch-12", Placed: 1.7e12 + int64(i)*977}
		if note := "leave it at the door"; random.IntN(4) == 0 {
			o.Note = &note
		}
		for range 1 + random.IntN(5) {
			o.Items = append(o.Items, item{fmt.Sprintf("SKU-%05d", random.IntN(2000)), 1 + random.Int32N(9), float64(random.IntN(20_000)) / 100})
		}
		all[i] = o
	}
	return all
}

func libraryCodec(t testing.TB, name string) []ocf.WriterOpt {
	switch name {
	case "deflate":
		return []ocf.WriterOpt{ocf.WithCodec(ocf.DeflateCodec(-1))}
	case "snappy":
		return []ocf.WriterOpt{ocf.WithCodec(ocf.SnappyCodec())}
	case "zstandard":
		codec, err := ocf.ZstdCodec(nil, nil)
		must(t, err)
		return []ocf.WriterOpt{ocf.WithCodec(codec)}
	}
	return nil
}

// orderFile is a container that another library wrote.
func orderFile(t testing.TB, codec string, all []order) []byte {
	var file bytes.Buffer
	metadata := ocf.WithMetadata(map[string][]byte{"owner": []byte("shop\xff"), "stale": []byte("x")})
	w, err := ocf.NewWriter(&file, twmb.MustParse(oldOrder), append(libraryCodec(t, codec), metadata)...)
	must(t, err)
	for i := range all {
		must(t, w.Encode(&all[i]))
	}
	must(t, w.Close())
	return file.Bytes()
}

func migrate(file []byte, w io.Writer, to, codec string) (Totals, error) {
	target, err := avro.Parse(to, schema.Options{})
	if err != nil {
		return Totals{}, err
	}
	container, err := NewInput(context.Background(), "in", bytes.NewReader(file)).Container()
	if container == nil {
		return Totals{}, errors.Join(err, errors.New("no container"))
	}
	return container.Migrate(w, target, codec, map[string]string{"stale": ""})
}

func TestAnotherLibraryReadsWhatIsMigrated(t *testing.T) {
	all := orders(20_000)
	for i, from := range codecNames {
		file := orderFile(t, from, all)
		for asked, want := range map[string]string{"": from, codecNames[(i+1)%4]: codecNames[(i+1)%4]} {
			var out bytes.Buffer
			totals, err := migrate(file, &out, newOrder, asked)
			must(t, err)
			// Each record loses 10 bytes and gains 4.
			if totals.Records != 20_000 || totals.In.Records-totals.Out.Records != 6*20_000 || totals.In.File != int64(len(file)) || totals.Out.File != int64(out.Len()) {
				t.Errorf("%s to %s: totals are %+v", from, want, totals)
			}
			r, err := ocf.NewReader(&out)
			must(t, err)
			if m := r.Metadata(); string(m["avro.codec"]) != want || string(m["owner"]) != "shop\xff" || m["stale"] != nil || !bytes.Contains(m["avro.schema"], []byte(`"default":"EUR"`)) {
				t.Errorf("%s to %s: the header is %q", from, want, m)
			}
			for _, o := range all {
				var got order
				must(t, r.Decode(&got))
				if got.ID != o.ID || got.Customer != o.Customer || got.Currency != "EUR" || got.Items[0] != o.Items[0] {
					t.Fatalf("%s to %s: got %+v for %+v", from, want, got, o)
				}
			}
			if err := r.Decode(new(order)); !errors.Is(err, io.EOF) {
				t.Errorf("%s to %s: after the last record: %v", from, want, err)
			}
		}
	}
}

var testSync = []byte("0123456789abcdef")

func handMade(schema, codec string, blocks ...[]byte) []byte {
	h := header{map[string]string{schemaKey: schema, codecKey: codec}, testSync}
	return append(h.bytes(), bytes.Join(blocks, nil)...)
}

func rawBlock(count int64, data []byte) []byte {
	return append(wire.AppendBytes(wire.AppendLong(nil, count), data), testSync...)
}

func TestDamageIsNamedByItsPosition(t *testing.T) {
	good := rawBlock(2, []byte{2, 'a', 2, 'b'})
	packed, _ := snappy{}.compress(nil, []byte{2, 'a'})
	packed[len(packed)-1]++
	for want, file := range map[string][]byte{
		"record 4, in block 2 at byte 81: the data is truncated":                handMade(`"string"`, "null", good, rawBlock(2, []byte{2, 'a', 8, 'b'})),
		"block 2 at byte 81, which starts with record 3: the file is cut off":   handMade(`"string"`, "null", good, good[:9]),
		"record 1: 2 bytes are left after its 1 records":                        handMade(`"string"`, "null", rawBlock(1, []byte{2, 'a', 2, 'b'})),
		"sync marker does not follow":                                           handMade(`"string"`, "null", bytes.ToUpper(good)),
		"it claims -1 records":                                                  handMade(`"string"`, "null", rawBlock(-1, nil)),
		"it claims 4611686018427387904 records":                                 handMade(`"string"`, "null", rawBlock(1<<62, nil)),
		"its size is given as 1099511627776 bytes":                              handMade(`"string"`, "null", wire.AppendLong([]byte{2}, 1<<40)),
		"its size is given as -3 bytes":                                         handMade(`"string"`, "null", []byte{2, 5}),
		"checksum does not match":                                               handMade(`"string"`, "snappy", rawBlock(1, packed)),
		"with snappy: it is damaged, or larger than the limit":                  handMade(`"string"`, "snappy", rawBlock(1, []byte{0xff, 0xff, 0xff, 0x1f, 0, 0, 0, 0})),
		"cannot be expanded with deflate":                                       handMade(`"string"`, "deflate", good),
		"cannot be expanded with zstandard":                                     handMade(`"string"`, "zstandard", good),
		`the header: the codec "xz" is not one of`:                              handMade(`"string"`, "xz"),
		"the header: it holds no schema":                                        handMade("", "null"),
		"the header: the file is cut off":                                       handMade(`"string"`, "null")[:20],
		"the header: it is damaged, or has more than":                           wire.AppendLong([]byte(containerMagic), 1<<40),
		"the schema in the header":                                              handMade(`{"type"`, "null"),
		`in starts with "{\"id\"", so it is neither an Avro container file nor`: []byte(`{"id": 1}`),
	} {
		if _, err := migrate(file, io.Discard, `"string"`, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheFirstFaultInTheFileIsTheOneReported(t *testing.T) {
	long := rawBlock(batchSize, make([]byte, batchSize))
	bad := rawBlock(batchSize, append(make([]byte, batchSize-1), 8))
	for range 10 {
		_, err := migrate(handMade(`"string"`, "null", long, bad, rawBlock(-1, nil)), io.Discard, `"string"`, "")
		if want := fmt.Sprintf("record %d, in block 2", 2*batchSize); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %s", err, want)
		}
	}
}

func TestBlocksThatExpandPastTheLimitAreRefused(t *testing.T) {
	zeros := make([]byte, maxSize+1)
	for _, codec := range codecNames[1:] {
		packed, err := compressors[codec]().compress(nil, zeros)
		must(t, err)
		if _, err := migrate(handMade(`"string"`, codec, rawBlock(1, packed)), io.Discard, `"string"`, ""); !errors.Is(err, errTooLarge) {
			t.Errorf("%s: got %v", codec, err)
		}
	}
}

func allocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemoryFollowsNeitherClaimsNorGrowth(t *testing.T) {
	const allowed = 32 << 20
	lying := handMade(`"string"`, "null", wire.AppendLong([]byte{2}, maxSize))
	if used := allocated(func() {
		if _, err := migrate(lying, io.Discard, `"string"`, ""); !errors.Is(err, errCutOff) {
			t.Errorf("got %v", err)
		}
	}); used > allowed {
		t.Errorf("a block that claims to be large took %d bytes", used)
	}

	empty := handMade(`{"type":"record","name":"R","fields":[]}`, "null", rawBlock(200_000, nil))
	padded := `{"type":"record","name":"R","fields":[{"name":"pad","type":"string","default":"` + strings.Repeat("x", 998) + `"}]}`
	if used := allocated(func() {
		totals, err := migrate(empty, io.Discard, padded, "")
		if err != nil || totals.Out.Records != 200_000_000 {
			t.Errorf("got %+v, %v", totals, err)
		}
	}); used > allowed {
		t.Errorf("a block that grows to 200 MB took %d bytes", used)
	}
}

func FuzzMigrateContainer(f *testing.F) {
	for _, codec := range codecNames {
		f.Add(orderFile(f, codec, orders(3)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		var out bytes.Buffer
		first, err := migrate(file, &out, newOrder, "")
		if err != nil {
			return
		}
		if again, err := migrate(out.Bytes(), io.Discard, newOrder, ""); err != nil || again.Records != first.Records {
			t.Fatalf("the output of %+v reads as %+v, %v", first, again, err)
		}
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
