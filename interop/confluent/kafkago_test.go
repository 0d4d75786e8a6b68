package confluent

import (
	"errors"
	"net/http"
	"testing"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/rest"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/jsonschema"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/protobuf"
	"google.golang.org/protobuf/types/pluginpb"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/shoppb"
)

// settings are the serializer settings that the tests vary. The zero value is Confluent's defaults.
type settings struct {
	latest, lookUp, header bool
}

func (s settings) configure(c *serde.SerializerConfig) {
	c.UseLatestVersion, c.AutoRegisterSchemas = s.latest, !s.latest && !s.lookUp
}

func (s settings) frame(base *serde.BaseSerializer) {
	if s.header {
		base.SchemaIDSerializer = serde.HeaderSchemaIDSerializer
	}
}

// kafkaGo is one format of confluent-kafka-go.
type kafkaGo struct {
	serializer   func(registry, settings) serde.Serializer
	deserializer func(registry, settings) serde.Deserializer
}

var theirAvro = kafkaGo{
	func(r registry, s settings) serde.Serializer {
		config := avrov2.NewSerializerConfig()
		s.configure(&config.SerializerConfig)
		made := try(avrov2.NewSerializer(r.confluent(), serde.ValueSerde, config)).ok(r.t)
		s.frame(&made.BaseSerializer)
		return made
	},
	func(r registry, s settings) serde.Deserializer {
		config := avrov2.NewDeserializerConfig()
		config.UseLatestVersion = s.latest
		return try(avrov2.NewDeserializer(r.confluent(), serde.ValueSerde, config)).ok(r.t)
	},
}

var theirJSON = kafkaGo{
	func(r registry, s settings) serde.Serializer {
		config := jsonschema.NewSerializerConfig()
		config.EnableValidation = true
		s.configure(&config.SerializerConfig)
		made := try(jsonschema.NewSerializer(r.confluent(), serde.ValueSerde, config)).ok(r.t)
		s.frame(&made.BaseSerializer)
		return made
	},
	func(r registry, _ settings) serde.Deserializer {
		config := jsonschema.NewDeserializerConfig()
		config.EnableValidation = true
		return try(jsonschema.NewDeserializer(r.confluent(), serde.ValueSerde, config)).ok(r.t)
	},
}

var theirProto = kafkaGo{
	func(r registry, s settings) serde.Serializer {
		config := protobuf.NewSerializerConfig()
		s.configure(&config.SerializerConfig)
		made := try(protobuf.NewSerializer(r.confluent(), serde.ValueSerde, config)).ok(r.t)
		s.frame(&made.BaseSerializer)
		return made
	},
	func(r registry, _ settings) serde.Deserializer {
		return try(protobuf.NewDeserializer(r.confluent(), serde.ValueSerde, protobuf.NewDeserializerConfig())).ok(r.t)
	},
}

func kafkaGoWrites[T any](r registry, theirs kafkaGo, s settings, value *T) (header, record []byte) {
	r.t.Helper()
	headers, record, err := theirs.serializer(r, s).SerializeWithHeaders(topic, value)
	check(r.t, err)
	if s.header {
		equal(r.t, headers[0].Key, client.ValueHeader)
		header = headers[0].Value
	}
	return header, record
}

func kafkaGoReads[T any](r registry, theirs kafkaGo, s settings, header, record []byte) *T {
	r.t.Helper()
	var headers []kafka.Header
	if header != nil {
		headers = []kafka.Header{{Key: client.ValueHeader, Value: header}}
	}
	value := new(T)
	check(r.t, theirs.deserializer(r, s).DeserializeWithHeadersInto(topic, headers, record, value))
	return value
}

// exchangeWithKafkaGo lets each side register and write, with the ID in front and with the GUID in a header.
func exchangeWithKafkaGo[T any](t *testing.T, ours format[T], theirs kafkaGo, value *T) {
	t.Parallel()
	t.Run("they write", func(t *testing.T) {
		r := open(t)
		for _, s := range []settings{{}, {header: true}, {lookUp: true}, {latest: true, header: true}} {
			header, record := kafkaGoWrites(r, theirs, s, value)
			equal(t, ours.read(r, header, record), value)
		}
		equal(t, try(r.ours().Versions(t.Context(), subject)).ok(t), []int{1})
		equal(t, kafkaGoReads[T](r, theirs, settings{}, nil, ours.write(r, value, client.WithLatest())), value)
	})
	t.Run("we write", func(t *testing.T) {
		r := open(t)
		equal(t, kafkaGoReads[T](r, theirs, settings{}, nil, ours.write(r, value)), value)
		producer := ours.serde(r)
		equal(t, kafkaGoReads[T](r, theirs, settings{}, producer.Header(), try(producer.AppendPayload(nil, value)).ok(t)), value)
		_, record := kafkaGoWrites(r, theirs, settings{latest: true}, value)
		equal(t, ours.read(r, nil, record), value)
	})
}

func TestKafkaGoExchangesRecords(t *testing.T) {
	t.Parallel()
	t.Run("avro", func(t *testing.T) { exchangeWithKafkaGo(t, ourAvro, theirAvro, parcel()) })
	t.Run("json", func(t *testing.T) { exchangeWithKafkaGo(t, ourJSON, theirJSON, parcel()) })
	t.Run("first message", func(t *testing.T) {
		exchangeWithKafkaGo(t, ourProto[shoppb.Customer](), theirProto, order().Customer)
	})
	t.Run("import and map", func(t *testing.T) { exchangeWithKafkaGo(t, ourProto[shoppb.Order](), theirProto, order()) })
	t.Run("nested message", func(t *testing.T) {
		exchangeWithKafkaGo(t, ourProto[pluginpb.CodeGeneratorResponse_File](), theirProto, nested())
	})
}

// confluent-kafka-go registers map<> but counts its entry as a message, so its index names nothing.
func TestKafkaGosIndexAfterAMapIsAnError(t *testing.T) {
	r := open(t)
	_, record := kafkaGoWrites(r, theirProto, settings{}, item())
	err := try(ourProto[shoppb.Order_Item]().newDecoder(r.ours())).ok(t).Decode(t.Context(), record, new(shoppb.Order_Item))
	if !errors.Is(err, client.ErrMalformed) {
		t.Fatalf("got %v, want %v", err, client.ErrMalformed)
	}
}

// Only Deserialize picks the type by the record's indexes; DeserializeInto trusts its target.
func TestKafkaGoFindsAMessageByOurIndexes(t *testing.T) {
	r := open(t)
	consumer := theirProto.deserializer(r, settings{}).(*protobuf.Deserializer)
	check(t, consumer.ProtoRegistry.RegisterMessage(nested().ProtoReflect().Type()))
	equal[any](t, try(consumer.Deserialize(topic, ourProto[pluginpb.CodeGeneratorResponse_File]().write(r, nested()))).ok(t), nested())
}

func TestKafkaGoAndWeShareOneProtobufVersion(t *testing.T) {
	r := open(t)
	ours := ourProto[shoppb.Order]()
	_, record := kafkaGoWrites(r, theirProto, settings{}, order())
	equal(t, ours.read(r, nil, record), order())
	ours.serde(r, client.RequireRegistered())
	equal(t, kafkaGoReads[shoppb.Order](r, theirProto, settings{}, nil, ours.write(r, order())), order())
	equal(t, try(r.ours().Subjects(t.Context())).ok(t), []string{"customer.proto", subject})
	equal(t, try(r.ours().Versions(t.Context(), subject)).ok(t), []int{1})
}

func TestKafkaGoFollowsReferences(t *testing.T) {
	t.Parallel()
	for schemaType, c := range map[string]struct {
		name, part, whole string
		ours              format[Parcel]
		theirs            kafkaGo
	}{
		"AVRO": {"Address", avroAddress, avroParcel, ourAvro, theirAvro},
		"JSON": {"address.json", jsonAddress, jsonParcel, ourJSON, theirJSON},
	} {
		t.Run(schemaType, func(t *testing.T) {
			r := open(t)
			admin, references := r.confluent(), []schemaregistry.Reference{{Name: c.name, Subject: "common/address", Version: 1}}
			try(admin.Register("common/address", schemaregistry.SchemaInfo{SchemaType: schemaType, Schema: c.part}, false)).ok(t)
			try(admin.Register(subject, schemaregistry.SchemaInfo{SchemaType: schemaType, Schema: c.whole, References: references}, false)).ok(t)
			for _, inHeader := range []bool{false, true} {
				header, record := kafkaGoWrites(r, c.theirs, settings{latest: true, header: inHeader}, parcel())
				equal(t, c.ours.read(r, header, record), parcel())
			}
			equal(t, kafkaGoReads[Parcel](r, c.theirs, settings{}, nil, c.ours.write(r, parcel(), client.WithLatest())), parcel())
		})
	}
}

func TestAnEvolvedReaderOnEitherSide(t *testing.T) {
	t.Parallel()
	want := &parcelV2{Carrier: "post", To: parcel().To, ID: parcel().ID}
	evolved := format[parcelV2]{client.NewSerde[parcelV2], client.NewDecoder[parcelV2]}
	t.Run("ours", func(t *testing.T) {
		r := open(t)
		_, record := kafkaGoWrites(r, theirAvro, settings{}, parcel())
		equal(t, evolved.read(r, nil, record), want)
	})
	t.Run("theirs", func(t *testing.T) {
		r := open(t)
		record := ourAvro.write(r, parcel())
		evolved.serde(r)
		equal(t, kafkaGoReads[parcelV2](r, theirAvro, settings{latest: true}, nil, record), want)
	})
}

func kafkaGoCode(t *testing.T, err error) int {
	t.Helper()
	failure, ok := errors.AsType[*rest.Error](err)
	if !ok {
		t.Fatalf("got %v, want the registry's error", err)
	}
	return failure.Code
}

func TestKafkaGoIsToldOfABreakAndOfAMiss(t *testing.T) {
	r := open(t)
	ourAvro.serde(r)
	_, err := theirAvro.serializer(r, settings{}).Serialize(topic, &Address{})
	equal(t, kafkaGoCode(t, err), http.StatusConflict)
	_, err = theirAvro.serializer(r, settings{lookUp: true}).Serialize(topic, &Address{})
	equal(t, kafkaGoCode(t, err), 40403)
}

func TestKafkaGoSendsATokenAsItsPassword(t *testing.T) {
	writer, reader := openGuarded(t)
	_, record := kafkaGoWrites(writer, theirAvro, settings{}, parcel())
	equal(t, kafkaGoReads[Parcel](reader, theirAvro, settings{}, nil, record), parcel())
	equal(t, ourAvro.read(reader, nil, record), parcel())

	_, err := reader.confluent().Register(subject, schemaregistry.SchemaInfo{Schema: `"int"`}, false)
	equal(t, kafkaGoCode(t, err), int(api.Forbidden))
	reader.token = "wrong"
	_, err = reader.confluent().GetAllSubjects()
	equal(t, kafkaGoCode(t, err), int(api.Unauthorized))
}
