package enqueue_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nyaruka/phonenumbers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/phone"
)

func TestSQLReadsEveryCountrysNumbersAsGoDoes(t *testing.T) {
	pool := migrated(t)
	var typed, want []string
	for region := range phonenumbers.GetSupportedRegions() {
		for kind := phonenumbers.FIXED_LINE; kind < phonenumbers.UNKNOWN; kind++ {
			example := phonenumbers.GetExampleNumberForType(region, kind)
			if example == nil {
				continue
			}
			number := phonenumbers.Format(example, phonenumbers.E164)
			forms := []string{number}
			if kind == phonenumbers.MOBILE {
				forms = append(phone.Forms(number), fmt.Sprint("+", example.GetCountryCode(), "0", example.GetNationalNumber()))
			}
			for _, form := range forms {
				if read, err := phone.Read(form, ""); err == nil && read == number {
					typed, want = append(typed, form), append(want, read)
				}
			}
		}
	}
	typed, want = append(typed, "+540111523456789", "+54351152345678"), append(want, "+5491123456789", "+5493512345678")
	var got []string
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT ARRAY(SELECT sendonce.read_phone(unnest($1::text[])))`, typed).Scan(&got))
	require.Greater(t, len(got), 1000)
	for i := range typed {
		assert.Equal(t, want[i], got[i], typed[i])
	}
}

// Only the SQL door has the function read a number, so Go must leave it nothing to mend.
func TestSQLMendsNoNumberThatGoHasRead(t *testing.T) {
	random := rand.New(rand.NewPCG(38, 2))
	var read []string
	for _, region := range slices.Sorted(maps.Keys(phonenumbers.GetSupportedRegions())) {
		example := phonenumbers.GetExampleNumberForType(region, phonenumbers.MOBILE)
		if example == nil {
			continue
		}
		mobile := phonenumbers.GetNationalSignificantNumber(example)
		for _, prefix := range []string{"", "0", "00", "1", "8", "80", "06", "011", "01115"} {
			for _, national := range []string{mobile, mobile[2:], mobile[:1] + fmt.Sprintf("%015d", random.Int64N(1e15))[:len(mobile)-1]} {
				for typed, home := range map[string]string{fmt.Sprint("+", example.GetCountryCode(), prefix, national): "", prefix + national: region} {
					if number, err := phone.Read(typed, home); err == nil {
						read = append(read, number)
					}
				}
			}
		}
	}
	require.Greater(t, len(read), 2000)
	colombian, err := phone.Read("+57 0321 1234567", "")
	require.NoError(t, err)
	require.Equal(t, "+573211234567", colombian)
	var mended map[string]string
	require.NoError(t, migrated(t).QueryRow(t.Context(), `SELECT json_object_agg(number, sendonce.read_phone(number))
		FROM unnest($1::text[]) AS number WHERE sendonce.read_phone(number) <> number`, read).Scan(&mended))
	require.Empty(t, mended)
}
