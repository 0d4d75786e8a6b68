package avro_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"testing"

	twmb "github.com/twmb/avro"

	compat "github.com/registryd/registryd/compat/avro"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/avrotest"
	"github.com/registryd/registryd/schema/avro"
)

const seeds = 1500

// judge reads records with an independent library.
type judge struct {
	schema *twmb.Schema
	err    error
}

func newJudge(t *testing.T, s *avro.Schema) judge {
	parsed, err := twmb.Parse(s.Text())
	if err != nil {
		t.Fatalf("%s: %v", s.Text(), err)
	}
	return judge{schema: parsed}
}

func (j judge) readingFrom(writer judge) judge {
	resolved, err := twmb.Resolve(writer.schema, j.schema)
	return judge{resolved, err}
}

func (j judge) read(payload []byte) (value any, err error) {
	if j.err != nil {
		return nil, j.err
	}
	rest, err := j.schema.Decode(payload, &value)
	if err == nil && len(rest) > 0 {
		err = fmt.Errorf("%d bytes are left", len(rest))
	}
	return value, err
}

// widened erases the differences between Go types that a compatible change may cause.
func widened(value any) any {
	switch v := value.(type) {
	case int32:
		return int64(v)
	case []byte:
		return string(v)
	case []any:
		for i := range v {
			v[i] = widened(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = widened(v[key])
		}
	}
	return value
}

func TestVerdictsKeepTheirPromises(t *testing.T) {
	judged := map[report.Verdict]int{}
	for seed := range uint64(seeds) {
		g := avrotest.New(seed)
		g.SplitBlocks = seed%2 == 0
		writer := g.Schema()
		reader := g.Edit(writer)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := compare(t, writer, reader)
			if r.Verdict == report.Incompatible {
				judged[r.Verdict] += checkWitnesses(t, writer, reader, r)
			} else {
				judged[r.Verdict] += checkConversions(t, g, writer, reader, r)
			}
			if t.Failed() {
				t.Logf("%s\n%s\n%s", writer.Text(), reader.Text(), summary(r))
			}
		})
	}
	for verdict := range report.Incompatible + 1 {
		if judged[verdict] < seeds/5 {
			t.Errorf("only %d records were judged %s", judged[verdict], verdict)
		}
	}
}

func checkConversions(t *testing.T, g *avrotest.Generator, writer, reader *avro.Schema, r report.Report) (judged int) {
	c, err := compat.NewConverter(writer, reader)
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict == report.Compatible && !c.Unchanged() {
		t.Error("a compatible change rewrites records")
	}
	oldJudge, newJudge := newJudge(t, writer), newJudge(t, reader)
	resolving := newJudge.readingFrom(oldJudge)
	// The judge holds values to their logical types, and will not resolve across a change of one.
	logicalChange := slices.ContainsFunc(r.Changes, func(c report.Change) bool {
		return c.Kind == report.LogicalTypeAdded || c.Kind == report.LogicalTypeRemoved || c.Kind == report.LogicalTypeChanged
	})
	for range 10 {
		payload := g.Payload(writer)
		converted, err := c.Convert(nil, payload)
		if err != nil {
			t.Fatalf("%x does not convert: %v", payload, err)
		}
		written, err := oldJudge.read(payload)
		if err != nil {
			continue
		}
		if r.Verdict == report.Compatible {
			if alone, err := newJudge.read(payload); err != nil || !reflect.DeepEqual(widened(alone), widened(written)) {
				t.Fatalf("%x was %v, and with the new schema alone is %v, %v", payload, written, alone, err)
			}
		}
		want, wantErr := resolving.read(payload)
		if wantErr != nil && logicalChange {
			continue
		}
		if got, err := newJudge.read(converted); err != nil || wantErr != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%x converts to %v, %v, want %v, %v", payload, got, err, want, wantErr)
		}
		judged++
	}
	return judged
}

func checkWitnesses(t *testing.T, writer, reader *avro.Schema, r report.Report) (judged int) {
	oldJudge := newJudge(t, writer)
	resolving := newJudge(t, reader).readingFrom(oldJudge)
	for _, change := range r.Breaks() {
		if change.Witness == nil {
			if change.Kind != report.TypeRenamed {
				t.Errorf("no witness for %+v", change)
			}
			continue
		}
		written, err := oldJudge.read(change.Witness.Bytes)
		if err != nil {
			t.Errorf("the witness %s is no record of the old schema: %v", change.Witness.Value, err)
		}
		if change.Kind == report.FieldRenamed {
			continue // this follows Java's reader, which the judge does not
		}
		// The judge reads local timestamps as if they were in UTC, so it cannot see that change.
		if read, err := resolving.read(change.Witness.Bytes); err == nil && reflect.DeepEqual(read, written) && change.Old != "local-"+change.New && change.New != "local-"+change.Old {
			t.Errorf("the witness %s reads unharmed: %+v", change.Witness.Value, change)
		}
		judged++
	}
	return judged
}

// Where libraries disagree there is no judge, but the parts must still agree with each other.
func TestQuirkyChangesAreConsistent(t *testing.T) {
	for seed := range uint64(seeds) {
		g := avrotest.New(seed)
		g.Quirks, g.SplitBlocks = true, true
		writer := g.Schema()
		reader := g.Edit(g.Edit(writer))
		r := compare(t, writer, reader)
		if _, err := compat.NewConverter(writer, reader); (err != nil) != (r.Verdict == report.Incompatible) {
			t.Fatalf("seed %d: the verdict is %s, and the converter says %v", seed, r.Verdict, err)
		}
		payload := g.Payload(writer)
		if !checkConverter(t, writer, writer, payload) {
			t.Fatalf("seed %d: the record %x is refused", seed, payload)
		}
		checkConverter(t, writer, reader, payload)
		checkCodec(t, writer, payload)
		if len(payload) > 0 && checkConverter(t, writer, writer, payload[:int(seed)%len(payload)]) {
			t.Fatalf("seed %d: a part of %x is accepted", seed, payload)
		}
	}
}

// checkConverter reports whether any bytes convert, after checking what must hold either way.
func checkConverter(t *testing.T, writer, reader *avro.Schema, payload []byte) bool {
	c, err := compat.NewConverter(writer, reader, compat.WithLimits(smallLimits))
	if err != nil {
		return false
	}
	converted, err := c.Convert(nil, payload)
	if invalid := c.Validate(payload); err != nil || invalid != nil {
		if (err == nil || invalid == nil) && !overLimit(err) && !overLimit(invalid) {
			t.Fatalf("%x: Convert says %v, and Validate %v", payload, err, invalid)
		}
		return false
	}
	codec := compat.NewCodec(reader)
	doc, err := codec.ToJSON(nil, converted)
	if err != nil {
		t.Fatalf("%x converts to %x, which is no record of the reader: %v", payload, converted, err)
	}
	if direct, _ := codec.ToJSON(nil, payload); c.Unchanged() && !bytes.Equal(direct, doc) {
		t.Fatalf("%x is said to be unchanged, but is %s and converts to %s", payload, direct, doc)
	}
	return true
}
