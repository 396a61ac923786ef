// The little of SQLite that an export needs. All failures throw an `Error`.
#ifndef INSTR_ANALYSIS_EXPORT_DATABASE_H
#define INSTR_ANALYSIS_EXPORT_DATABASE_H

#include "analysis/base/Error.h"
#include "analysis/base/Format.h"
#include "analysis/views/Report.h"

#include <filesystem>
#include <map>
#include <memory>
#include <sqlite3.h>

namespace instr {

class Database {
public:
  explicit Database(const std::filesystem::path &File) {
    sqlite3 *Opened = nullptr;
    const int Status = sqlite3_open_v2(
        File.c_str(), &Opened,
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
        "unix-none");
    Handle.reset(Opened);
    require(Status == SQLITE_OK);
  }

  void run(const char *Sql) {
    require(!sqlite3_exec(Handle.get(), Sql, nullptr, nullptr, nullptr));
  }

  /// `Table` is a literal. An empty text is stored as NULL.
  void insert(std::string_view Table, std::initializer_list<Cell> Values) {
    sqlite3_stmt *Insert = statementFor(Table, Values.size());
    int At = 0;
    for (const Cell &Each : Values)
      if (const auto *Whole = std::get_if<uint64_t>(&Each))
        sqlite3_bind_int64(Insert, ++At, static_cast<int64_t>(*Whole));
      else if (const auto *Real = std::get_if<double>(&Each))
        sqlite3_bind_double(Insert, ++At, *Real);
      // Names are bytes, and readers refuse a text that is no UTF-8.
      else if (const auto *Text = std::get_if<std::string>(&Each);
               Text && !Text->empty())
        sqlite3_bind_text(Insert, ++At, printable(*Text).c_str(), -1,
                          SQLITE_TRANSIENT);
      else
        sqlite3_bind_null(Insert, ++At);
    require(sqlite3_step(Insert) == SQLITE_DONE);
    sqlite3_reset(Insert);
  }

private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt *)>;

  void require(bool HasWorked) const {
    if (!HasWorked)
      throw Error("cannot write the database: {}",
                  sqlite3_errmsg(Handle.get()));
  }
  sqlite3_stmt *statementFor(std::string_view Table, size_t Columns) {
    if (const auto Known = Inserts.find(Table); Known != Inserts.end())
      return Known->second.get();
    std::string Sql = fmt::format("INSERT INTO {} VALUES (?", Table);
    while (--Columns)
      Sql += ", ?";
    sqlite3_stmt *New = nullptr;
    require(!sqlite3_prepare_v2(Handle.get(), (Sql + ")").c_str(), -1, &New,
                                nullptr));
    Inserts.emplace(Table, Statement(New, sqlite3_finalize));
    return New;
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3 *)> Handle{nullptr, sqlite3_close};
  std::map<std::string_view, Statement> Inserts;
};

} // namespace instr

#endif
