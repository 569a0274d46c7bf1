#include "cli/lab/csv_columns.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>

#include "tests/support/refusal.h"

namespace motord::cli {
namespace {

using std::string_literals::operator""s;

TEST(CsvColumns, ReadsATableHoweverItWasSaved) {
  const std::vector<std::vector<double>> expected{{0, 0.5}, {1.5, -2}};
  for (const char* text :
       {"t,note,y\n0,a,1.5\n0.5,b,-2\n", "\xef\xbb\xbfT (s);Y [rpm]\r\n0;1,5\r\n\r\n;\r\n0,5;-2",
        "Motor 2, run 7\n\n t \t y \ns\trpm\n0\t+1.5\n5e-1\t-2\n",
        "\"t\",\"y\"\r\"0\",\"1,5\"\r\"0,5\",\"-2\"\r",
        "# t   y\n  0   1.5\n0.25 NaN\n0.5  -2\n"}) {
    EXPECT_EQ(read_csv_columns(text, {"t", "y"}).values, expected) << text;
  }
  const CsvColumns wordy =
      read_csv_columns("t,y,a,b,c\nms,rpm\n0,1.5,x,x,x\n0.5,-2,x,x,x\n", {"t", "y"});
  EXPECT_EQ(wordy.values, expected);
  EXPECT_EQ(wordy.names[0], "t (ms)");
  EXPECT_EQ(read_csv_columns("1.5,0\n-2,0.5\n", {"2", "1"}).values, expected);
}

TEST(CsvColumns, SkipsASerialPortsNoiseAboveTheHeader) {
  const std::vector<std::vector<double>> expected{{0}, {1.5}};
  EXPECT_EQ(read_csv_columns("\0\xf8\0\nt,y\n0,1.5\n"s, {"t", "y"}).values, expected);
}

TEST(CsvColumns, NamesWhatItCannotRead) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"t,y\n0,1\n1,x\n", "line 3"},
      {"t,speed\n0,1\n", "t, speed"},
      {"t;y\n0;1\n1;1.234,5\n", "line 3"},
      {"t;y\n0,5;1\n1;1.234\n", "ambiguous"},
      {"t,y\n0,1\n0,5,1,5\n", "decimal comma"},
      {"t,y,Y\n0,1,2\n", "more than one"},
      {"\xff\xfet\0,\0y\0\n\0001\0,\0002\0\n\0"s, "UTF-16"},
      {"t,y\ns,\0\x1brpm\n0,1\n1,x\n"s, "y (  rpm) is"},
      {"\0t,speed\n0,1\n"s, "t, speed"},
      {"", "no row of numbers"}};
  for (const auto& item : cases) {
    EXPECT_THAT(motord::testing::refusal_of([&] { read_csv_columns(item.first, {"t", "y"}); }),
                ::testing::HasSubstr(item.second));
  }
}

TEST(CsvColumns, AnyTextIsRefusedOrGivesWholeFiniteRows) {
  EXPECT_TRUE(rc::check([] {
    const auto text = *rc::gen::container<std::string>(
        rc::gen::elementOf(std::string("0123.,,;-e \t\"\r\n\nx#")));
    try {
      const CsvColumns columns = read_csv_columns("1,2\n" + text, {"1", "2"});
      RC_ASSERT(columns.values[0].size() == columns.values[1].size());
      for (const double value : columns.values[1]) RC_ASSERT(std::isfinite(value));
    } catch (const api::BadInput&) {
      RC_SUCCEED("refused");
    }
  }));
}

}  // namespace
}  // namespace motord::cli
