#include "formats/registry.h"

#include <gtest/gtest.h>

#include "formats/tfdbg/file_set.h"
#include "testing/memory_file.h"
#include "testing/proto_writer.h"

namespace loupe {
namespace {

using Strings = std::vector<std::string>;

Strings NamesOf(const Discovery& found) {
  Strings names(found.units.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = found.units[i].name;
  return names;
}

void AddSet(Listing& listing, const std::string& prefix, double time, Bytes run_id) {
  for (const auto suffix : kDumpSuffixes) listing.paths.push_back(prefix + std::string(suffix));
  const std::string head =
      Framed(Proto().Double(1, time).Message(3, Proto().Text(3, run_id)).bytes());
  listing.heads.push_back({prefix + ".metadata", {head}});
}

TEST(Discovery, RunIsAnyFolderThatDirectlyHoldsAnEventFile) {
  const Discovery found = Discover({{"b/c/x.tfevents.9", "b/c/x.tfevents.10", "b/tfevents",
                                     "events.out.tfevents.1", "d/TFEVENTS", "e.tfevents/notes"}});
  EXPECT_EQ(NamesOf(found), (Strings{".", "b", "b/c"}));
  EXPECT_EQ(found.units.at(2).files, (Strings{"b/c/x.tfevents.10", "b/c/x.tfevents.9"}));
  EXPECT_EQ(found.why_nothing, "");
}

TEST(Discovery, ProfileMarkerMakesARunButIsNotRead) {
  EXPECT_EQ(Discover({{"a/events.out.tfevents.1.profile-empty"}}).units.at(0).files, Strings{});
}

TEST(Discovery, MacSidecarsAreIgnored) {
  const Discovery found = Discover({{"a/tfevents", "a/._tfevents", "__MACOSX/a/tfevents"}});
  EXPECT_EQ(NamesOf(found), Strings{"a"});
  EXPECT_EQ(found.units.at(0).files, Strings{"a/tfevents"});
}

TEST(Discovery, AssetsAreTheEntriesOfEachPluginsFolder) {
  const Discovery found =
      Discover({{"a/tfevents", "a/plugins/profile/day/1", "a/plugins/profile/day/2",
                 "a/plugins/profile/x", "a/plugins/empty/", "a/plugins/stray", "ab/plugins/p/x"}});
  const std::vector<PluginAssets>& assets = found.units.at(0).logs.at(0).assets;
  ASSERT_EQ(assets.size(), 2U);
  EXPECT_EQ(assets[0].Fields(), (PluginAssets{"empty", {}}.Fields()));
  EXPECT_EQ(assets[1].Fields(), (PluginAssets{"profile", {"day", "x"}}.Fields()));
}

TEST(Discovery, AsksForTheHeadsOfMetadataFiles) {
  Listing listing;
  AddSet(listing, "d/tfdbg_events.1.host", 1, "");
  EXPECT_TRUE(Discover(listing).wanted_heads.empty());
  const std::vector<WantedHead> wanted = Discover({listing.paths}).wanted_heads;
  ASSERT_EQ(wanted.size(), 1U);
  EXPECT_EQ(wanted[0].path, "d/tfdbg_events.1.host.metadata");
}

TEST(Discovery, EarliestHostGivesAllItsFilesAndTheOthersOnlyTraces) {
  Listing listing;
  AddSet(listing, "tfdbg_events.1.a.example", 3, "run");
  AddSet(listing, "tfdbg_events.1.b.example", 1, "run");
  AddSet(listing, "tfdbg_events.1.c.example", 2, "run");
  const Discovery found = Discover(listing);
  ASSERT_EQ(NamesOf(found), Strings{"."});
  Strings expected(listing.paths.begin() + 6, listing.paths.begin() + 12);
  expected.emplace_back("tfdbg_events.1.c.example.graph_execution_traces");
  expected.emplace_back("tfdbg_events.1.a.example.graph_execution_traces");
  EXPECT_EQ(found.units[0].files, expected);
  EXPECT_EQ(found.units[0].kind, UnitKind::kDump);
}

TEST(Discovery, UnrelatedSetsInOneFolderAreSeparateDumps) {
  Listing listing;
  AddSet(listing, "d/tfdbg_events.4.h", 4, "");
  AddSet(listing, "d/tfdbg_events.3.h", 3, "");
  AddSet(listing, "d/tfdbg_events.2.h", 2, "second");
  AddSet(listing, "d/tfdbg_events.1.h", 1, "first");
  const Discovery found = Discover(listing);
  ASSERT_EQ(NamesOf(found), (Strings{"d", "d#2", "d#3", "d#4"}));
  EXPECT_EQ(found.units[1].files.at(0), "d/tfdbg_events.2.h.metadata");
}

TEST(Discovery, DumpWithMissingFilesIsReadAndNamesThem) {
  const UnitPlan dump = Discover({{"tfdbg_events.1.h.execution"}}).units.at(0);
  EXPECT_EQ(dump.files, Strings{"tfdbg_events.1.h.execution"});
  ASSERT_EQ(dump.problems.size(), 5U);
  EXPECT_EQ(dump.problems[0].code, "missing_file");
  EXPECT_EQ(dump.problems[0].path, "tfdbg_events.1.h.metadata");
}

TEST(Discovery, LongProjectorConfigBringsOnlyWhatItNames) {
  const std::string config = "#" + std::string(kHeadBytes, '-') +
                             "\n# tensor_path: 'notes.tsv'\nembeddings { tensor_path: 'v.tsv' }";
  Listing listing{
      {"projector_config.pbtxt", "notes.tsv", "photo.png", "v.tsv"},
      {{"projector_config.pbtxt", {config.substr(0, kHeadBytes)}}, {"notes.tsv"}, {"v.tsv"}}};
  const WantedHead wanted = Discover(listing).wanted_heads.at(0);
  listing.heads[0] = {wanted.path, {config}, wanted.size};
  EXPECT_TRUE(Discover(listing).wanted_heads.empty());
  EXPECT_EQ(Discover(listing).units.at(0).files, (Strings{"projector_config.pbtxt", "v.tsv"}));
}

TEST(Discovery, NamedFileBringsItsCompanions) {
  const Strings paths = {"a.data-00000-of-00001", "a.index", "b.index", "checkpoint", "notes.txt",
                         "saved_model.pb"};
  const auto with = [&paths](const char* name) { return FindCompanions({name, {paths}}).paths; };
  EXPECT_EQ(with("a"), (Strings{"a.data-00000-of-00001", "a.index", "checkpoint"}));
  EXPECT_EQ(with("a.index"), with("a"));
  EXPECT_EQ(with("checkpoint"), Strings(paths.begin(), paths.begin() + 4));
  EXPECT_EQ(with("saved_model.pb"), (Strings{"saved_model.pb", "variables/"}));
  EXPECT_EQ(with("notes.txt"), Strings{"notes.txt"});
  EXPECT_EQ(with("c"), Strings{});
}

TEST(Discovery, FindingNothingSaysWhatWasSeenAndLookedFor) {
  EXPECT_TRUE(
      Discover({{"empty/"}}).why_nothing.starts_with("Saw no files. Looked at every depth"));
  EXPECT_TRUE(Discover({{"b", "a"}}).why_nothing.starts_with("Saw 2 files: a, b. Looked"));
  EXPECT_TRUE(Discover({{"a", "b", "c", "d", "e", "f"}})
                  .why_nothing.starts_with("Saw 6 files, such as a, b, c, d, e. Looked"));
}

}  // namespace
}  // namespace loupe
