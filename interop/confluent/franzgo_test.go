package confluent

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/hamba/avro/v2"
	"github.com/twmb/franz-go/pkg/sr"
	"google.golang.org/protobuf/proto"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/shoppb"
)

// franzFormat is what a user of sr brings: the schema texts and a codec.
type franzFormat struct {
	schemaType            sr.SchemaType
	partName, part, whole string
	// codec gets the schema as the registry returns it.
	codec func(registry, sr.Schema) []sr.EncodingOpt
}

var franzAvro = franzFormat{sr.TypeAvro, "Address", avroAddress, avroParcel, func(r registry, s sr.Schema) []sr.EncodingOpt {
	var known avro.SchemaCache
	for _, ref := range s.References {
		part := try(r.franz().SchemaTextByVersion(r.t.Context(), ref.Subject, ref.Version)).ok(r.t)
		try(avro.ParseWithCache(part, "", &known)).ok(r.t)
	}
	parsed := try(avro.ParseWithCache(s.Schema, "", &known)).ok(r.t)
	return []sr.EncodingOpt{
		sr.EncodeFn(func(v any) ([]byte, error) { return avro.Marshal(parsed, v) }),
		sr.DecodeFn(func(b []byte, v any) error { return avro.Unmarshal(parsed, b, v) }),
	}
}}

var franzJSON = franzFormat{sr.TypeJSON, "address.json", jsonAddress, jsonParcel, func(registry, sr.Schema) []sr.EncodingOpt {
	return []sr.EncodingOpt{sr.EncodeFn(json.Marshal), sr.DecodeFn(json.Unmarshal)}
}}

func franzProto(t *testing.T, index ...int) franzFormat {
	t.Helper()
	file := func(name string) string { return string(try(os.ReadFile("../../internal/shoppb/" + name)).ok(t)) }
	return franzFormat{sr.TypeProtobuf, "customer.proto", file("customer.proto"), file("order.proto"), func(registry, sr.Schema) []sr.EncodingOpt {
		return []sr.EncodingOpt{
			sr.Index(index...),
			sr.EncodeFn(func(v any) ([]byte, error) { return proto.Marshal(v.(proto.Message)) }),
			sr.DecodeFn(func(b []byte, v any) error { return proto.Unmarshal(b, v.(proto.Message)) }),
		}
	}}
}

func (f franzFormat) create(r registry) sr.SubjectSchema {
	r.t.Helper()
	part := try(r.franz().CreateSchema(r.t.Context(), f.partName, sr.Schema{Type: f.schemaType, Schema: f.part})).ok(r.t)
	references := []sr.SchemaReference{{Name: f.partName, Subject: part.Subject, Version: part.Version}}
	return try(r.franz().CreateSchema(r.t.Context(), subject, sr.Schema{Type: f.schemaType, Schema: f.whole, References: references})).ok(r.t)
}

func franzSerde[T any](r registry, f franzFormat, id int) *sr.Serde {
	r.t.Helper()
	s := try(r.franz().SchemaByID(r.t.Context(), id)).ok(r.t)
	equal(r.t, s.Type, f.schemaType)
	serde := sr.NewSerde()
	serde.Register(id, new(T), f.codec(r, s)...)
	return serde
}

func franzReads[T any](r registry, f franzFormat, record []byte) *T {
	r.t.Helper()
	id, _, err := new(sr.ConfluentHeader).DecodeID(record)
	check(r.t, err)
	value := new(T)
	check(r.t, franzSerde[T](r, f, id).Decode(record, value))
	return value
}

func exchangeUnderFranzGosSchema[T any](t *testing.T, ours format[T], theirs franzFormat, value *T) {
	r := open(t)
	record := try(franzSerde[T](r, theirs, theirs.create(r).ID).Encode(value)).ok(t)
	equal(t, ours.read(r, nil, record), value)
	equal(t, franzReads[T](r, theirs, ours.write(r, value, client.WithLatest())), value)
}

func exchangeWithFranzGo[T any](t *testing.T, ours format[T], theirs franzFormat, value *T) {
	t.Parallel()
	t.Run("they register", func(t *testing.T) { exchangeUnderFranzGosSchema(t, ours, theirs, value) })
	t.Run("we register", func(t *testing.T) {
		r := open(t)
		equal(t, franzReads[T](r, theirs, ours.write(r, value)), value)
	})
}

func TestFranzGoExchangesRecords(t *testing.T) {
	t.Parallel()
	t.Run("avro", func(t *testing.T) { exchangeWithFranzGo(t, ourAvro, franzAvro, parcel()) })
	t.Run("json", func(t *testing.T) { exchangeWithFranzGo(t, ourJSON, franzJSON, parcel()) })
	t.Run("first message", func(t *testing.T) {
		exchangeWithFranzGo(t, ourProto[shoppb.Behavior](), franzProto(t, 0), &shoppb.Behavior{UserId: 1})
	})
	t.Run("second message", func(t *testing.T) { exchangeWithFranzGo(t, ourProto[shoppb.Order](), franzProto(t, 1), order()) })
	t.Run("nested message", func(t *testing.T) {
		exchangeUnderFranzGosSchema(t, ourProto[shoppb.Order_Item](), franzProto(t, 1, 0), item())
	})
}

func franzFailure(t *testing.T, err error) *sr.ResponseError {
	t.Helper()
	failure, ok := errors.AsType[*sr.ResponseError](err)
	if !ok {
		t.Fatalf("got %v, want the registry's error", err)
	}
	return failure
}

func franzFails(t *testing.T, err error, want *sr.Error) {
	t.Helper()
	equal(t, franzFailure(t, err).SchemaError(), want)
}

func TestFranzGoReadsWhatItCreated(t *testing.T) {
	r := open(t)
	admin, ctx, created := r.franz(), t.Context(), franzAvro.create(r)
	equal(t, try(admin.SupportedTypes(ctx)).ok(t), []sr.SchemaType{sr.TypeAvro, sr.TypeProtobuf, sr.TypeJSON})
	equal(t, try(admin.Subjects(ctx)).ok(t), []string{"Address", subject})
	equal(t, try(admin.SchemaByVersion(ctx, subject, -1)).ok(t), created)
	equal(t, try(admin.SchemaReferences(ctx, "Address", 1)).ok(t), []sr.SubjectSchema{created})
	equal(t, try(admin.AllSchemas(sr.WithParams(ctx, sr.SubjectPrefix(topic)))).ok(t), []sr.SubjectSchema{created})
	equal(t, try(admin.LookupSchema(ctx, subject, sr.Schema{Schema: avroParcel, References: created.References})).ok(t).ID, created.ID)
	equal(t, try(admin.SchemaByGUID(ctx, created.GUID)).ok(t).Schema, created.Schema)
	equal(t, try(admin.SchemaIDsByGUID(ctx, created.GUID)).ok(t), []sr.ContextID{{Context: ".", ID: created.ID}})
	franzFails(t, try(admin.SchemaByID(ctx, 99)).err, sr.ErrSchemaNotFound)
}

func TestFranzGoSetsAndChecksCompatibility(t *testing.T) {
	r := open(t)
	admin, ctx, narrow := r.franz(), t.Context(), sr.Schema{Schema: `"int"`}
	try(admin.CreateSchema(ctx, subject, sr.Schema{Schema: `"long"`})).ok(t)
	equal(t, admin.Compatibility(ctx), []sr.CompatibilityResult{{Level: sr.CompatBackward}})
	franzFails(t, admin.Compatibility(ctx, subject)[0].Err, sr.ErrSubjectLevelCompatibilityNotConfigured)
	for _, version := range []int{1, -1, -2} { // -1 is the latest, and -2 is all that the level picks
		answer := try(admin.CheckCompatibility(sr.WithParams(ctx, sr.Verbose), subject, version, narrow)).ok(t)
		if answer.Is || !strings.Contains(strings.Join(answer.Messages, " "), "TYPE_MISMATCH") {
			t.Errorf("against version %d: %+v", version, answer)
		}
	}
	franzFails(t, try(admin.CreateSchema(ctx, subject, narrow)).err, sr.ErrIncompatibleSchema)

	forward := []sr.CompatibilityResult{{Subject: subject, Level: sr.CompatForward}}
	equal(t, admin.SetCompatibility(ctx, sr.SetCompatibility{Level: sr.CompatForward}, subject), forward)
	equal(t, admin.Compatibility(ctx, subject), forward)
	equal(t, try(admin.CreateSchema(ctx, subject, narrow)).ok(t).Version, 2)
	check(t, admin.ResetCompatibility(ctx, subject)[0].Err)
	equal(t, admin.Compatibility(sr.WithParams(ctx, sr.DefaultToGlobal), subject)[0].Level, sr.CompatBackward)
}

func TestFranzGoSwitchesModesAndImports(t *testing.T) {
	r := open(t)
	admin, ctx, text := r.franz(), t.Context(), sr.Schema{Schema: `"int"`}
	equal(t, admin.SetMode(ctx, sr.ModeReadOnly), []sr.ModeResult{{Mode: sr.ModeReadOnly}})
	franzFails(t, try(admin.CreateSchema(ctx, subject, text)).err, sr.ErrOperationNotPermitted)
	check(t, admin.SetMode(ctx, sr.ModeImport, subject)[0].Err)
	equal(t, admin.Mode(ctx, subject), []sr.ModeResult{{Subject: subject, Mode: sr.ModeImport}})
	imported := try(admin.CreateSchemaWithIDAndVersion(ctx, subject, text, 500, 4)).ok(t)
	equal(t, [2]int{imported.ID, imported.Version}, [2]int{500, 4})
	check(t, admin.ResetMode(ctx, subject)[0].Err)
	equal(t, admin.Mode(sr.WithParams(ctx, sr.DefaultToGlobal), subject)[0].Mode, sr.ModeReadOnly)
}

func TestFranzGoDeletesInTwoSteps(t *testing.T) {
	r := open(t)
	admin, ctx, created := r.franz(), t.Context(), franzAvro.create(r)
	equal(t, franzFailure(t, admin.DeleteSchema(ctx, "Address", 1, sr.SoftDelete)).ErrorCode, 42206)
	franzFails(t, try(admin.DeleteSubject(ctx, subject, sr.HardDelete)).err, sr.ErrSubjectNotSoftDeleted)
	equal(t, try(admin.DeleteSubject(ctx, subject, sr.SoftDelete)).ok(t), []int{1})
	equal(t, try(admin.Subjects(ctx)).ok(t), []string{"Address"})
	equal(t, try(admin.Subjects(sr.WithParams(ctx, sr.ShowDeleted))).ok(t), []string{"Address", subject})
	equal(t, try(admin.SchemaByID(ctx, created.ID)).ok(t), created.Schema)
	check(t, admin.DeleteSchema(ctx, subject, 1, sr.HardDelete))
	franzFails(t, try(admin.SchemaByID(ctx, created.ID)).err, sr.ErrSchemaNotFound)
	franzFails(t, try(admin.SubjectVersions(ctx, subject)).err, sr.ErrSubjectNotFound)
}

func TestFranzGoWorksInAContext(t *testing.T) {
	r := open(t)
	admin, ctx := r.franz(), t.Context()
	dev := sr.InContext(ctx, ".dev")
	try(admin.CreateSchema(ctx, subject, sr.Schema{Schema: `"int"`})).ok(t)
	producer := ourAvro.serde(r, client.InContext("dev"))
	stored := try(admin.SchemaByID(dev, producer.ID())).ok(t)
	equal(t, try(admin.RegisterSchema(dev, subject, stored, -1, -1)).ok(t), producer.ID())
	equal(t, try(admin.CreateSchema(ctx, ":.dev:"+subject, stored)).ok(t).Subject, ":.dev:"+subject)
	equal(t, try(admin.SchemaTextByID(ctx, producer.ID())).ok(t), `"int"`)
	equal(t, try(admin.Contexts(ctx)).ok(t), []string{".", ".dev"})
	equal(t, try(admin.Subjects(dev)).ok(t), []string{":.dev:" + subject})
	equal(t, franzFailure(t, admin.DeleteContext(ctx, ".dev")).ErrorCode, 42211)
	try(admin.DeleteSubject(dev, subject, sr.SoftDelete)).ok(t)
	try(admin.DeleteSubject(dev, subject, sr.HardDelete)).ok(t)
	check(t, admin.DeleteContext(ctx, ".dev"))
	equal(t, try(admin.Contexts(ctx)).ok(t), []string{"."})
}

func TestFranzGoSendsATokenAsItsPassword(t *testing.T) {
	writer, reader := openGuarded(t)
	ctx := t.Context()
	created := try(writer.franz().CreateSchema(ctx, subject, sr.Schema{Schema: `"int"`})).ok(t)
	equal(t, try(reader.franz().SchemaByID(ctx, created.ID)).ok(t), created.Schema)
	equal(t, franzFailure(t, try(reader.franz().CreateSchema(ctx, subject, sr.Schema{Schema: `"long"`})).err).StatusCode, http.StatusForbidden)
	reader.token = "wrong"
	equal(t, franzFailure(t, try(reader.franz().Subjects(ctx)).err).StatusCode, http.StatusUnauthorized)
}
