package protobuf

import (
	"embed"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bufbuild/protocompile"
	"google.golang.org/genproto/googleapis/type/calendarperiod"
	"google.golang.org/genproto/googleapis/type/color"
	"google.golang.org/genproto/googleapis/type/date"
	"google.golang.org/genproto/googleapis/type/datetime"
	"google.golang.org/genproto/googleapis/type/dayofweek"
	"google.golang.org/genproto/googleapis/type/decimal"
	"google.golang.org/genproto/googleapis/type/expr"
	"google.golang.org/genproto/googleapis/type/fraction"
	"google.golang.org/genproto/googleapis/type/interval"
	"google.golang.org/genproto/googleapis/type/latlng"
	"google.golang.org/genproto/googleapis/type/localized_text"
	"google.golang.org/genproto/googleapis/type/money"
	"google.golang.org/genproto/googleapis/type/month"
	"google.golang.org/genproto/googleapis/type/phone_number"
	"google.golang.org/genproto/googleapis/type/postaladdress"
	"google.golang.org/genproto/googleapis/type/quaternion"
	"google.golang.org/genproto/googleapis/type/timeofday"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/registryd/registryd/schema"
)

// Confluent's files stay out of the global registry, where a program may have linked their originals.
//
//go:embed builtin
var confluentFiles embed.FS

// builtins holds the files that can be imported without a reference, by path. Each loads on first use.
var builtins = map[string]func() *Schema{}

func init() {
	google := []protoreflect.FileDescriptor{
		calendarperiod.File_google_type_calendar_period_proto, color.File_google_type_color_proto,
		date.File_google_type_date_proto, datetime.File_google_type_datetime_proto,
		dayofweek.File_google_type_dayofweek_proto, decimal.File_google_type_decimal_proto,
		expr.File_google_type_expr_proto, fraction.File_google_type_fraction_proto,
		interval.File_google_type_interval_proto, latlng.File_google_type_latlng_proto,
		localized_text.File_google_type_localized_text_proto, money.File_google_type_money_proto,
		month.File_google_type_month_proto, phone_number.File_google_type_phone_number_proto,
		postaladdress.File_google_type_postal_address_proto, quaternion.File_google_type_quaternion_proto,
		timeofday.File_google_type_timeofday_proto,
	}
	standard := protocompile.WithStandardImports(protocompile.CompositeResolver{})
	for name := range strings.FieldsSeq(`any api cpp_features descriptor duration empty field_mask go_features
		java_features source_context struct timestamp type wrappers`) {
		google = append(google, must(standard.FindFileByPath("google/protobuf/"+name+".proto")).Desc)
	}
	for _, file := range google {
		builtins[file.Path()] = sync.OnceValue(func() *Schema { return &Schema{file: file} })
	}
	for _, path := range []string{"confluent/meta.proto", "confluent/type/decimal.proto", "confluent/type/variant.proto"} {
		builtins[path] = sync.OnceValue(func() *Schema {
			return must(Parse(string(must(fs.ReadFile(confluentFiles, "builtin/"+path))), schema.Options{}))
		})
	}
}

// BuiltIn reports whether a path can be imported without a reference.
func BuiltIn(path string) bool { return builtins[path] != nil }

func allBuiltins() (all []dependency) {
	for _, path := range slices.Sorted(maps.Keys(builtins)) {
		all = append(all, dependency{path, builtins[path]()})
	}
	return all
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
