#include "formats/keras/keras_lister.h"

#include "formats/keras/weight_names.h"

namespace loupe::keras {

std::optional<Problem> KerasLister::FindHdf5() {
  constexpr char kWeightsName[] = "model.weights.h5";
  ASSIGN_OR_RETURN(const SharedBytes head, ReadFileHead(file_));
  if (head.bytes.starts_with(kLocalSignature)) {
    ASSIGN_OR_RETURN(const ZipMembers* members, directory_.Members());
    const auto found = members->find(kWeightsName);
    if (found == members->end()) return directory_.Lacks(kWeightsName);
    member_ = found->second.get();
    if (member_->problem()) return member_->problem();
  }
  datasets_.emplace(member_ != nullptr ? *member_ : file_);
  return std::nullopt;
}

Result<TensorListing> KerasLister::List() {
  if (!datasets_) {
    if (std::optional<Problem> problem = FindHdf5()) return *problem;
  }
  ASSIGN_OR_RETURN(TensorListing listing, datasets_->List());
  if (member_ != nullptr) directory_.AddTo(listing);
  for (StoredTensor& tensor : listing.tensors) tensor.member = member_;
  NameWeights(datasets_->group_names(), listing.tensors);
  return listing;
}

}  // namespace loupe::keras
