package enqueue_test

import (
	"fmt"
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
