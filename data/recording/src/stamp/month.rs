//! The names of months and weekdays, in the languages of Europe that most logs are in.

use itertools::Itertools;

/// English, German, French, Spanish, Italian, Portuguese, Dutch, the Nordic languages, Polish,
/// Turkish and Russian. A name is left out where it is the start of another.
const MONTHS: [&str; 12] = [
    "january januari jänner janvier enero gennaio janeiro stycznia ocak января январь",
    "february februari février fevrier febrero febbraio fevereiro lutego şubat февраля февраль",
    "march märz maerz mrz mars marzo março maart mrt marts marca марта",
    "april avril abril aprile kwietnia nisan апреля апрель",
    "mayo maio maggio mei maja mayıs мая май",
    "june juni juin junio giugno junho czerwca haziran июня июнь",
    "july juillet julio luglio julho lipca temmuz июля июль",
    "augusti augustus août aout agosto sierpnia ağustos августа",
    "september septembre septiembre settembre setembro września eylül сентября сентябрь",
    "october oktober octobre octubre ottobre outubro października ekim октября октябрь",
    "november novembre noviembre novembro listopada kasım ноября ноябрь",
    "december dezember décembre decembre diciembre dicembre dezembro desember grudnia aralık \
     декабря декабрь",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday \
    montag dienstag mittwoch donnerstag freitag samstag sonntag \
    lundi mardi mercredi jeudi vendredi samedi dimanche \
    lunes martes miércoles jueves viernes sábado domingo \
    lunedì martedì mercoledì giovedì venerdì sabato domenica \
    segunda terça quarta quinta sexta feira \
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag \
    måndag mandag tisdag tirsdag onsdag torsdag fredag lördag lørdag söndag søndag";

/// From 1, for a name in lower case or its first three or more letters. `jui` could be two.
pub fn month_number(word: &str) -> Option<usize> {
    let months = (1..)
        .zip(MONTHS)
        .filter(|(_, names)| starts_one(word, 3, names));
    months.map(|(number, _)| number).exactly_one().ok()
}

pub fn is_weekday(word: &str) -> bool {
    starts_one(word, 2, WEEKDAYS)
}

fn starts_one(word: &str, fewest_letters: usize, names: &str) -> bool {
    word.chars().count() >= fewest_letters && names.split(' ').any(|name| name.starts_with(word))
}
