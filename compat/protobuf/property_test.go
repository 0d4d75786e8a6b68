package protobuf_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/protoutil"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	compat "github.com/registryd/registryd/compat/protobuf"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/schema/protobuf"
)

var seeds = flag.Uint64("seeds", 1000, "the number of random schema pairs to try")

// compileAlone gives the judge descriptors that none of this project's code has touched.
func compileAlone(t *testing.T, text string) protoreflect.FileDescriptor {
	source := &protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(map[string]string{"f": text})}
	files, err := (&protocompile.Compiler{Resolver: source}).Compile(t.Context(), "f")
	if err != nil {
		return nil
	}
	// protocompile's own descriptors overlook the required fields of editions.
	file, _ := protodesc.NewFile(protoutil.ProtoFromFileDescriptor(files[0]), nil)
	return file
}

// harm says how a record of one message reads differently as another, or returns "".
func harm(payload []byte, written, wanted protoreflect.MessageDescriptor) string {
	before, after := dynamicpb.NewMessage(written), dynamicpb.NewMessage(wanted)
	if err := proto.Unmarshal(payload, before); err != nil {
		panic(fmt.Sprintf("%x is no record of the writer: %v", payload, err))
	}
	if err := proto.Unmarshal(payload, after); err != nil {
		return err.Error()
	}
	return difference(before, after)
}

func difference(before, after protoreflect.Message) string {
	for i := range before.Descriptor().Fields().Len() {
		w := before.Descriptor().Fields().Get(i)
		r := after.Descriptor().Fields().ByNumber(w.Number())
		if namesake := after.Descriptor().Fields().ByName(w.Name()); namesake != nil && namesake != r && before.Has(w) {
			return fmt.Sprint(w.Name(), " went to another field")
		}
		if r == nil {
			continue
		}
		had, has := items(before, w), items(after, r)
		if r.Cardinality() != protoreflect.Repeated && w.Cardinality() != protoreflect.Repeated && w.Message() == nil && r.Message() == nil {
			if before.Has(w) && r.HasPresence() && !after.Has(r) {
				return fmt.Sprint(w.Name(), " is unset")
			}
			had, has = map[string]protoreflect.Value{"0": before.Get(w)}, map[string]protoreflect.Value{"0": after.Get(r)}
			if !before.Has(w) && !w.HasDefault() && !r.HasDefault() && w.Enum() == nil && r.Enum() == nil {
				continue
			}
		}
		if !slices.Equal(slices.Sorted(maps.Keys(had)), slices.Sorted(maps.Keys(has))) {
			return fmt.Sprint(w.Name(), " has other items")
		}
		for key := range had {
			if why := valueDifference(element(w), element(r), had[key], has[key]); why != "" {
				return fmt.Sprint(w.Name(), ": ", why)
			}
		}
	}
	return ""
}

func element(f protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	if f.IsMap() {
		return f.MapValue()
	}
	return f
}

func items(m protoreflect.Message, f protoreflect.FieldDescriptor) map[string]protoreflect.Value {
	all := map[string]protoreflect.Value{}
	switch {
	case f.IsMap():
		for key, value := range m.Get(f).Map().Range {
			all["key "+plain(key.Value())] = value
		}
	case f.IsList():
		for i := range m.Get(f).List().Len() {
			all[fmt.Sprint(i)] = m.Get(f).List().Get(i)
		}
	case m.Has(f):
		all["0"] = m.Get(f)
	}
	return all
}

func plain(v protoreflect.Value) string {
	switch x := v.Interface().(type) {
	case bool:
		return map[bool]string{false: "0", true: "1"}[x]
	case []byte:
		return string(x)
	case string:
		return strings.ToValidUTF8(x, "\ufffd")
	default:
		return v.String()
	}
}

func valueDifference(w, r protoreflect.FieldDescriptor, had, has protoreflect.Value) string {
	switch {
	case (w.Message() == nil) != (r.Message() == nil):
		return "a message and a scalar"
	case w.Message() != nil:
		return difference(had.Message(), has.Message())
	case plain(had) != plain(has):
		return plain(had) + " reads as " + plain(has)
	case r.Enum() == nil:
		return ""
	case r.Enum().IsClosed() && r.Enum().Values().ByNumber(has.Enum()) == nil:
		return "the closed enum lacks " + plain(has)
	case w.Enum() != nil:
		if known := w.Enum().Values().ByNumber(had.Enum()); known != nil {
			if namesake := r.Enum().Values().ByName(known.Name()); namesake != nil && namesake.Number() != known.Number() {
				return fmt.Sprint(known.Name(), " has another number")
			}
		}
	}
	return ""
}

func TestVerdictsHoldAgainstTheRuntime(t *testing.T) {
	var verdicts [3]int
	for seed := range *seeds {
		g := newGenerator(seed)
		old := g.model()
		edited := g.edit(old)
		for g.IntN(3) == 0 {
			edited = g.edit(edited)
		}
		oldFile, newFile := compileAlone(t, old.String()), compileAlone(t, edited.String())
		if oldFile == nil || newFile == nil {
			continue
		}
		writer, reader := parse(t, old.String()), parse(t, edited.String())
		result := compare(t, writer, reader)
		verdicts[result.Verdict]++
		fault := checkWitnesses(result, oldFile, newFile)
		if result.Verdict != report.Incompatible {
			fault = checkRecords(g, result.Verdict, writer, reader, oldFile, newFile)
		} else if fault == "" && !slices.ContainsFunc(result.Breaks(), mayHarm) {
			fault = checkHarmless(g, oldFile, newFile)
		}
		if fault != "" {
			t.Fatalf("seed %d: %s\n%s\n%s", seed, fault, old, edited)
		}
	}
	if slices.Min(verdicts[:]) < 50 {
		t.Errorf("too few pairs of some verdict: %v", verdicts)
	}
}

// mayHarm leaves out the refusals that claim that no record shows harm. A map read as a list has no items for the judge to match.
func mayHarm(c report.Change) bool {
	return c.Reason == report.ByWitness || strings.HasPrefix(c.Old, "map<")
}

func checkHarmless(g generator, oldFile, newFile protoreflect.FileDescriptor) string {
	for range 20 {
		written := oldFile.Messages().Get(g.IntN(oldFile.Messages().Len()))
		payload, _ := proto.Marshal(g.value(written, 0).Interface())
		if why := harm(payload, written, newFile.Messages().ByName(written.Name())); why != "" {
			return fmt.Sprintf("no witness, but in %s %x: %s", written.Name(), payload, why)
		}
	}
	return ""
}

func checkWitnesses(result report.Report, oldFile, newFile protoreflect.FileDescriptor) string {
	for _, c := range result.Breaks() {
		root, _, _ := strings.Cut(c.Path, ".")
		written, wanted := oldFile.Messages().ByName(protoreflect.Name(root)), newFile.Messages().ByName(protoreflect.Name(root))
		switch {
		case c.Reason == report.Unproved:
			return fmt.Sprintf("no grounds for %+v", c)
		case c.Witness != nil && harm(c.Witness.Bytes, written, wanted) == "":
			return fmt.Sprintf("the witness %s, read as %s, shows no harm for %+v", c.Witness.Value, c.Witness.ReadsAs, c)
		}
	}
	return ""
}

func checkRecords(g generator, verdict report.Verdict, writer, reader *protobuf.Schema, oldFile, newFile protoreflect.FileDescriptor) string {
	converter, err := compat.NewConverter(writer, reader)
	if err != nil {
		return err.Error()
	}
	indexes := func(m protoreflect.MessageDescriptor) []byte {
		return []byte{2, byte(2 * m.Index())}[max(0, 1-m.Index()):]
	}
	for range 20 {
		written := oldFile.Messages().Get(g.IntN(oldFile.Messages().Len()))
		wanted := newFile.Messages().ByName(written.Name())
		payload, err := proto.Marshal(g.value(written, 0).Interface())
		if err != nil {
			return err.Error()
		}
		if why := harm(payload, written, wanted); why != "" {
			return fmt.Sprintf("%s, but in %s %x: %s", verdict, written.Name(), payload, why)
		}
		body := append(indexes(written), payload...)
		converted, err := converter.Convert(nil, body)
		if err != nil || !bytes.Equal(converted, append(indexes(wanted), payload...)) || verdict == report.Compatible && !bytes.Equal(converted, body) {
			return fmt.Sprintf("%s, but %x converts to %x: %v", verdict, body, converted, err)
		}
	}
	return ""
}
