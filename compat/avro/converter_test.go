package avro_test

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"testing"

	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema/avro/wire"
)

func converter(t testing.TB, writer, reader string, opts ...compat.Option) *compat.Converter {
	t.Helper()
	c, err := compat.NewConverter(parse(t, writer), parse(t, reader), opts...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func array(items string) string { return `{'type':'array','items':` + items + `}` }

func long(v int64) string { return string(wire.AppendLong(nil, v)) }

func TestBadBytesGetTheirError(t *testing.T) {
	for _, test := range []struct {
		schema, payload string
		want            error
	}{
		{`'long'`, "", wire.ErrTruncated},
		{`'long'`, "\x80", wire.ErrTruncated},
		{`'double'`, "1234567", wire.ErrTruncated},
		{`'string'`, "\x04a", wire.ErrTruncated},
		{array(`'double'`), long(1000) + "12345678", wire.ErrTruncated},
		{`'int'`, "\x02\x00", wire.ErrTrailingBytes},
		{`'long'`, strings.Repeat("\xff", 9) + "\x02", wire.ErrMalformed},
		{`'int'`, long(1<<31) + "padding", wire.ErrMalformed},
		{`'boolean'`, "\x02", wire.ErrMalformed},
		{`'bytes'`, "\x01", wire.ErrMalformed},
		{`'string'`, "\x14012345678\xffpadding", wire.ErrMalformed},
		{`{'type':'map','values':'null'}`, "\x02\x02\xff\x00", wire.ErrMalformed},
		{enum(`'A'`), "\x02", wire.ErrMalformed},
		{`['null','int']`, "\x04", wire.ErrMalformed},
		{`['null','int','string']`, "\x01", wire.ErrMalformed},
		{array(`'int'`), "\x01\x04\x02\x00\x00", wire.ErrMalformed},
		{`'bytes'`, long(1 << 40), wire.ErrLimit},
		{array(`'int'`), long(1 << 62), wire.ErrLimit},
		{array(`'null'`), long(wire.DefaultEmptyItems+1) + "\x00", wire.ErrLimit},
		{array(array(inner("I", ""))), "\x04" + strings.Repeat(long(wire.DefaultEmptyItems)+"\x00", 2) + "\x00", wire.ErrLimit},
		{field(`['null','R']`), strings.Repeat("\x02", 1<<20), wire.ErrLimit},
		{field(`'R'`), "", wire.ErrLimit},
	} {
		c, payload := converter(t, test.schema, test.schema), []byte(test.payload)
		out, convertErr := c.Convert([]byte("kept"), payload)
		_, codecErr := compat.NewCodec(parse(t, test.schema)).ToJSON(nil, payload)
		for _, err := range []error{c.Validate(payload), convertErr, codecErr} {
			if !errors.Is(err, test.want) || string(out) != "kept" {
				t.Errorf("%s, %.20q: got %q, %v, want %v", test.schema, test.payload, out, err, test.want)
			}
		}
	}
}

func TestOwnLimits(t *testing.T) {
	padded := array(inner("I", `{'name':'a','type':'string','default':'`+strings.Repeat("x", 100)+`'}`))
	grows := converter(t, array(inner("I", "")), padded, compat.WithLimits(wire.Limits{Size: 1000}))
	if _, err := grows.Convert(nil, []byte(long(9)+"\x00")); err != nil {
		t.Error(err)
	}
	if _, err := grows.Convert(nil, []byte(long(10)+"\x00")); !errors.Is(err, wire.ErrLimit) {
		t.Errorf("output over the limit: got %v", err)
	}
	few := converter(t, array(`'int'`), array(`'int'`), compat.WithLimits(wire.Limits{Items: 2}))
	if err := few.Validate([]byte("\x04\x00\x00\x02\x00\x00")); !errors.Is(err, wire.ErrLimit) {
		t.Errorf("items over the limit: got %v", err)
	}
}

func TestBytesThatAreNoTextAreNotReplaced(t *testing.T) {
	c := converter(t, `'bytes'`, `'string'`)
	if _, err := c.Convert(nil, []byte("\x02\xff")); !errors.Is(err, wire.ErrMalformed) || c.Validate([]byte("\x02\xff")) == nil {
		t.Errorf("got %v", err)
	}
}

func TestBlocksAreJoined(t *testing.T) {
	block := strings.Repeat("\x02", 40)
	got, err := converter(t, array(`'int'`), array(`'long'`)).Convert([]byte("x"), []byte(long(40)+block+long(-40)+long(40)+block+"\x00"))
	if want := "x" + long(80) + block + block + "\x00"; err != nil || string(got) != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestRecordsAtTheFrontOfABlock(t *testing.T) {
	c := converter(t, `'int'`, `['null','int']`)
	out, rest, err := c.ConvertNext(nil, []byte("\x06\x08"))
	if err != nil || string(out) != "\x02\x06" || string(rest) != "\x08" {
		t.Errorf("got %q, %q, %v", out, rest, err)
	}
	if rest, err = c.ValidateNext([]byte("\x06\x08")); err != nil || string(rest) != "\x08" {
		t.Errorf("got %q, %v", rest, err)
	}
}

func TestIncompatibleSchemasComeWithAWitness(t *testing.T) {
	_, err := compat.NewConverter(parse(t, field(`'long'`)), parse(t, field(`'int'`)))
	if refused := new(report.IncompatibleError); !errors.As(err, &refused) || refused.Report.Changes[0].Witness == nil {
		t.Errorf("got %v", err)
	}
}

func TestSchemaReadsItselfWhateverItsAliases(t *testing.T) {
	text := record(`{'name':'a','type':'int','aliases':['b']},{'name':'b','type':'string','aliases':['b']}`)
	if !converter(t, text, text).Unchanged() {
		t.Error("the aliases were applied")
	}
}

func TestDerivedReaderIgnoresNames(t *testing.T) {
	writer := inner("shop.Order", `{'name':'e','type':['null',`+enum(`'A','B'`)+`]},{'name':'i','type':['null',`+inner("Line", `{'name':'old','type':'int'}`)+`]}`)
	reader := inner("order", `{'name':'i','type':['null',`+inner("item", `{'name':'new','type':'int','aliases':['old']}`)+`]},
		{'name':'e','type':['null',{'type':'enum','name':'state','symbols':['B','A']}]}`)
	got, err := converter(t, writer, reader, compat.DerivedReader()).Convert(nil, []byte("\x02\x00\x02\x0e"))
	if err != nil || string(got) != "\x02\x0e\x02\x02" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := compat.NewConverter(parse(t, writer), parse(t, reader)); err == nil {
		t.Error("names were ignored without the option")
	}
}

func TestFromBranch(t *testing.T) {
	if c := converter(t, `['string',`+field(`'int'`)+`]`, field(`'long'`), compat.FromBranch(1)); c.Validate([]byte{2}) != nil || !c.Unchanged() {
		t.Error("the branch was not read as it is")
	}
	if _, err := compat.NewConverter(parse(t, `'int'`), parse(t, `'int'`), compat.FromBranch(0)); err == nil {
		t.Error("a branch of an int was accepted")
	}
}

func TestFieldPlan(t *testing.T) {
	plan, err := converter(t,
		record(`{'name':'a','type':'int'},{'name':'gone','type':'string'},{'name':'b','type':'float'}`),
		record(`{'name':'b','type':'double'},{'name':'new','type':'int','default':3},{'name':'a','type':'long'}`)).FieldPlan()
	if err != nil {
		t.Fatal(err)
	}
	a, gone, b := plan.Fields[0], plan.Fields[1], plan.Fields[2]
	rest, err := gone.Converter.ValidateNext([]byte("\x02xy"))
	if a.Target != 2 || !a.Converter.Unchanged() || b.Target != 0 || b.Converter.Unchanged() || gone.Target != -1 || string(rest) != "y" || err != nil {
		t.Errorf("got %+v", plan.Fields)
	}
	if len(plan.Defaults) != 1 || plan.Defaults[0].Target != 1 || !bytes.Equal(plan.Defaults[0].Value, []byte{6}) {
		t.Errorf("got %+v", plan.Defaults)
	}
}

// The versions of an order that the speed of conversion is measured on.
const (
	orderHead = `{'name':'id','type':'long'},{'name':'customer','type':'string'},{'name':'note','type':['null','string']}`
	orderTail = `{'name':'paid','type':'boolean'},{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}}`
	orderLine = `{'name':'sku','type':'string'},{'name':'count','type':'int'},{'name':'price','type':'double'}`
)

func orderLines(fields string) string {
	return `{'name':'lines','type':` + array(inner("Line", fields)) + `}`
}

var (
	order         = record(orderHead + "," + orderLines(orderLine) + "," + orderTail)
	orderVersions = []struct{ name, reader string }{
		{"same", order},
		{"added", record(orderHead + `,{'name':'channel','type':'string','default':'web'},` + orderLines(orderLine) + "," + orderTail)},
		{"reordered", record(orderTail + "," + orderLines(orderLine) + "," + orderHead)},
		{"each-line", record(orderHead + "," + orderLines(`{'name':'sku','type':['null','string']},{'name':'count','type':'double'}`) + "," + orderTail)},
	}
)

func orderPayload(t testing.TB, lines int) []byte {
	doc := `{'id':1234567,'customer':'customer-0042@example.com','note':null,'paid':true,'at':1705314600123,'lines':[` +
		strings.Join(numbered(lines, `{'sku':'SKU-0000-%d','count':3,'price':9.5}`), ",") + `]}`
	payload, err := compat.NewCodec(parse(t, order)).FromJSON(nil, []byte(quotes(doc)))
	if err != nil {
		t.Fatal(err)
	}
	return payload
}

func TestConversionDoesNotAllocate(t *testing.T) {
	payload, buf := orderPayload(t, 10), make([]byte, 0, 4096)
	for _, version := range orderVersions {
		c := converter(t, order, version.reader)
		if allocs := testing.AllocsPerRun(10, func() {
			if _, err := c.Convert(buf, payload); err != nil || c.Validate(payload) != nil {
				t.Fatal(err)
			}
		}); allocs > 0 {
			t.Errorf("%s: %v allocations", version.name, allocs)
		}
	}
}

func BenchmarkConvert(b *testing.B) {
	for _, size := range []struct {
		name  string
		lines int
	}{{"small", 0}, {"medium", 12}, {"large", 330}} {
		payload := orderPayload(b, size.lines)
		b.Run(size.name+"/validate", func(b *testing.B) {
			c := converter(b, order, order)
			b.SetBytes(int64(len(payload)))
			for b.Loop() {
				if err := c.Validate(payload); err != nil {
					b.Fatal(err)
				}
			}
		})
		for _, version := range orderVersions {
			b.Run(size.name+"/"+version.name, func(b *testing.B) {
				c, buf := converter(b, order, version.reader), make([]byte, 0, 1<<16)
				b.SetBytes(int64(len(payload)))
				for b.Loop() {
					if _, err := c.Convert(buf, payload); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	writer, reader := parse(t, order), parse(t, orderVersions[2].reader)
	shared, payload := converter(t, order, orderVersions[2].reader), orderPayload(t, 3)
	want, _ := shared.Convert(nil, payload)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			got, err := shared.Convert(nil, payload)
			if err != nil || !bytes.Equal(got, want) || compat.Compare(writer, reader, report.Options{}).Verdict != report.MigrationRequired {
				t.Errorf("got %x, %v", got, err)
			}
		})
	}
	group.Wait()
}
