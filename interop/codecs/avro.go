package main

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"reflect"
	"slices"
	"unsafe"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
	hamba "github.com/hamba/avro/v2"
	"github.com/modern-go/reflect2"
	twmb "github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
)

const frameSize = 5

// fixture is one value, as the current schema and an older one write it.
type fixture[T any] struct {
	*suite
	name            string
	value           *T
	id              int
	text, olderText string
	record, older   []byte
	// fromOlder is what older reads as.
	fromOlder *T
}

// addAvro adds the cases of a generated type T. P is T as a plain struct.
func addAvro[T, P any](s *suite, name string, value *T) {
	f := fixture[T]{suite: s, name: name, value: value, text: any(value).(interface{ AvroSchema() string }).AvroSchema()}
	f.makeOlder()
	generated := must(client.NewSerde[T](ctx, s.registry, name+"-value"))
	f.id, f.record = generated.ID(), must(generated.Append(nil, value))

	s.encoder(name, "generated", f.decodes, func(buf []byte) ([]byte, error) { return generated.Append(buf, value) })
	addDecoder(f, "generated", value, f.record, decodeNew)
	addDecoder(f, "generated", value, f.record, decodeReuse, client.ReuseTarget())
	addDecoder(f, "borrowing", value, f.record, decodeReuse, client.ReuseTarget(), client.BorrowStrings())
	addDecoder(f, "generated", f.fromOlder, f.older, decodeOlder, client.ReuseTarget())

	plainValue, text := (*P)(unsafe.Pointer(value)), client.WithSchema(f.text)
	plain := must(client.NewSerde[P](ctx, s.registry, name+"-value", text))
	s.encoder(name, "plain", f.decodes, func(buf []byte) ([]byte, error) { return plain.Append(buf, plainValue) })
	addDecoder(f, "plain", plainValue, f.record, decodeNew)
	addDecoder(f, "plain", plainValue, f.record, decodeReuse, client.ReuseTarget())
	addDecoder(f, "plain", (*P)(unsafe.Pointer(f.fromOlder)), f.older, decodeOlder, client.ReuseTarget())

	f.addHamba()
	f.addTwmb()
	f.addFranz()
	f.addConfluent()
	f.noteSizes()
}

// addDecoder goes through a consumer's decoder, which has to look the ID up.
func addDecoder[T, V any](f fixture[T], library string, want *V, record []byte, job string, options ...client.SerdeOption) {
	d := must(client.NewDecoder[V](f.registry, options...))
	decoder(f.suite, f.name, library, want, func(v *V) error { return d.Decode(ctx, record, v) }, job)
}

// makeOlder writes the value under a schema that has two more fields, one fewer, and an int for a long.
func (f *fixture[T]) makeOlder() {
	var older struct {
		Type      string           `json:"type"`
		Name      string           `json:"name"`
		Namespace string           `json:"namespace"`
		Fields    []map[string]any `json:"fields"`
	}
	must(0, json.Unmarshal([]byte(f.text), &older))
	older.Fields[0]["type"] = "int"
	older.Fields = slices.DeleteFunc(older.Fields, func(field map[string]any) bool { return field["default"] != nil })
	older.Fields = slices.Insert(older.Fields, 2, map[string]any{"name": "region", "type": "string"})
	older.Fields = append(older.Fields, map[string]any{"name": "attempts", "type": "int"})
	f.olderText = string(must(json.Marshal(older)))

	var fields map[string]any
	current := twmb.MustParse(f.text)
	must(current.Decode(must(current.Encode(f.value)), &fields))
	fields["region"], fields["attempts"] = "eu-central", 2
	version := must(f.registry.Register(ctx, f.name+"-value", api.Registration{Schema: api.Schema{Text: f.olderText}}))
	f.older = must(twmb.MustParse(f.olderText).AppendEncode(client.Frame{ID: version.ID}.Append(nil), fields))
	f.fromOlder = new(T)
	must(f.twmbResolved().Decode(f.older[frameSize:], f.fromOlder))
}

func (f fixture[T]) twmbResolved() *twmb.Schema {
	return must(twmb.Resolve(twmb.MustParse(f.olderText), twmb.MustParse(f.text)))
}

// decodes reports whether a framed record holds the value.
func (f fixture[T]) decodes(record []byte) bool { return f.payloadDecodes(record[frameSize:]) }

func (f fixture[T]) payloadDecodes(payload []byte) bool {
	got := new(T)
	rest, err := twmb.MustParse(f.text).Decode(payload, got)
	return err == nil && len(rest) == 0 && reflect.DeepEqual(got, f.value)
}

func parseHamba(text string) hamba.Schema {
	return must(hamba.ParseWithCache(text, "", &hamba.SchemaCache{}))
}

// addHamba times Marshal and Unmarshal, and the fastest way that hamba has: holding its codec,
// writer and reader. Like twmb/avro it is given bare payloads, so it pays for no frame or lookup.
func (f fixture[T]) addHamba() {
	current := parseHamba(f.text)
	resolved := must(hamba.NewSchemaCompatibility().Resolve(current, parseHamba(f.olderText)))
	config := hamba.Config{DisableBlockSizeHeader: true, BlockLength: 1 << 20}.Freeze()
	payload := f.record[frameSize:]

	f.encoder(f.name, "hamba-marshal", f.payloadDecodes, func([]byte) ([]byte, error) { return config.Marshal(current, f.value) })
	decoder(f.suite, f.name, "hamba-marshal", f.value, func(v *T) error { return config.Unmarshal(current, payload, v) }, decodeNew, decodeReuse)

	encoder, w := config.EncoderOf(current, reflect2.TypeOf(*f.value)), hamba.NewWriter(nil, 512, hamba.WithWriterConfig(config))
	f.encoder(f.name, "hamba-held", f.payloadDecodes, func([]byte) ([]byte, error) {
		w.Reset(nil)
		encoder.Encode(unsafe.Pointer(f.value), w)
		return w.Buffer(), w.Error
	})
	held := func(s hamba.Schema, payload []byte) func(*T) error {
		d, r := config.DecoderOf(s, reflect2.TypeOf(f.value)), hamba.NewReader(nil, 0, hamba.WithReaderConfig(config))
		return func(v *T) error {
			d.Decode(unsafe.Pointer(v), r.Reset(payload))
			return r.Error
		}
	}
	decoder(f.suite, f.name, "hamba-held", f.value, held(current, payload), decodeNew, decodeReuse)
	decoder(f.suite, f.name, "hamba-held", f.fromOlder, held(resolved, f.older[frameSize:]), decodeOlder)
}

func (f fixture[T]) addTwmb() {
	current := twmb.MustParse(f.text)
	decode := func(s *twmb.Schema, record []byte) func(*T) error {
		return func(v *T) error {
			_, err := s.Decode(record[frameSize:], v)
			return err
		}
	}
	f.encoder(f.name, "twmb", f.payloadDecodes, func(buf []byte) ([]byte, error) { return current.AppendEncode(buf, f.value) })
	decoder(f.suite, f.name, "twmb", f.value, decode(current, f.record), decodeNew, decodeReuse)
	decoder(f.suite, f.name, "twmb", f.fromOlder, decode(f.twmbResolved(), f.older), decodeOlder)
}

// addFranz times franz-go's Serde around hamba, as its own example has it.
func (f fixture[T]) addFranz() {
	current := parseHamba(f.text)
	var franz sr.Serde
	franz.Register(f.id, f.value,
		sr.EncodeFn(func(v any) ([]byte, error) { return hamba.Marshal(current, v) }),
		sr.DecodeFn(func(b []byte, v any) error { return hamba.Unmarshal(current, b, v) }))
	f.encoder(f.name, "franz-go", f.decodes, func(buf []byte) ([]byte, error) { return franz.AppendEncode(buf, f.value) })
	decoder(f.suite, f.name, "franz-go", f.value, func(v *T) error { return franz.Decode(f.record, v) }, decodeNew, decodeReuse)
}

func (f fixture[T]) addConfluent() {
	registry := must(schemaregistry.NewClient(schemaregistry.NewConfig(f.url)))
	writing := avrov2.NewSerializerConfig()
	writing.AutoRegisterSchemas, writing.UseLatestVersion, writing.SubjectNameStrategyType = false, true, serde.TopicNameStrategyType
	serializer := must(avrov2.NewSerializer(registry, serde.ValueSerde, writing))
	f.encoder(f.name, "confluent", f.decodes, func([]byte) ([]byte, error) { return serializer.Serialize(f.name, f.value) })

	decode := func(record []byte, resolve bool) func(*T) error {
		reading := avrov2.NewDeserializerConfig()
		reading.UseLatestVersion, reading.SubjectNameStrategyType = resolve, serde.TopicNameStrategyType
		deserializer := must(avrov2.NewDeserializer(registry, serde.ValueSerde, reading))
		return func(v *T) error { return deserializer.DeserializeInto(f.name, record, v) }
	}
	decoder(f.suite, f.name, "confluent", f.value, decode(f.record, false), decodeNew, decodeReuse)
	decoder(f.suite, f.name, "confluent", f.fromOlder, decode(f.older, true), decodeOlder)
}

func (f fixture[T]) noteSizes() {
	var alone bytes.Buffer
	must(0, gob.NewEncoder(&alone).Encode(f.value))
	f.noteSize("Avro with its frame", f.name, len(f.record))
	f.noteSize("JSON", f.name, len(must(json.Marshal(f.value))))
	f.noteSize("gob, readable by itself", f.name, alone.Len())
}
