#include "inference/predict.hpp"

#include "core/interrupt.hpp"
#include "core/progress.hpp"
#include "inference/batch_stream.hpp"

namespace clocksmith {
namespace {

at::Tensor truths_of(const ImageFeed& feed, std::int64_t first, std::int64_t count) {
  std::vector<std::int64_t> codes;
  for (std::int64_t i = first; i < first + count; ++i)
    codes.push_back(feed.data().label(static_cast<std::size_t>(i)).truth.code());
  return at::tensor(codes).to(feed.device());
}

}  // namespace

Homography image_from_dial(const at::Tensor& dial, const Crop& crop, View view) {
  Homography map;
  at::from_blob(map.m.data(), {3, 3}, at::kDouble).copy_(dial);
  const double half = view.size / 2.0;
  return crop.view_from_image().inverse() * Homography::scaling(half, half, {half, half}) * map;
}

std::vector<Prediction> predict(Reader& reader, ImageFeed& feed, const Compute& compute,
                                std::optional<std::int64_t> beyond, at::Tensor* dials) {
  const at::NoGradGuard no_gradients;
  reader.place(compute.device, compute.bf16);
  reader.eval();
  const auto count = static_cast<std::int64_t>(feed.data().size());
  const at::Tensor answers = at::empty({count}, at::TensorOptions(at::kLong).device(compute.device));
  const at::Tensor confidences = at::empty_like(answers, at::kFloat);
  const auto in_order = [&](std::int64_t first, std::int64_t last) {
    return feed.load(index_range(static_cast<std::size_t>(first), static_cast<std::size_t>(last - first)));
  };
  Progress progress("predict", count);
  BatchStream<ImageBatch> batches(feed, in_order, 0, count, feed.inference_batch());
  std::vector<Meridiem> halves(feed.data().size());
  std::vector<at::Tensor> maps;
  for (std::int64_t done = 0; const auto batch = batches.next();) {
    for (std::int64_t first = 0, size = 0; first < batch->size(); first += size, done += size) {
      if (InterruptScope::requested()) throw Interrupted("interrupted.");
      size = feed.end_of_inference_pass(*batch, first) - first;
      const ReaderInput input = evaluation_input(batch->slice(first, first + size));
      const Decoded decoded =
          beyond ? Decoded{reader.encode(input)->likeliest_beyond(truths_of(feed, done, size), *beyond),
                           confidences.new_zeros({})}
                 : reader.answer(input);
      answers.narrow(0, done, size).copy_(decoded.answers);
      confidences.narrow(0, done, size).copy_(decoded.confidences);
      std::ranges::copy(decoded.halves, halves.begin() + done);
      if (dials != nullptr && decoded.dials.defined()) maps.push_back(decoded.dials);
      progress.advance(size);
    }
  }
  if (dials != nullptr && !maps.empty()) *dials = at::cat(maps).cpu();
  const at::Tensor host_answers = answers.cpu();
  const at::Tensor host_confidences = confidences.cpu();
  const auto codes = host_answers.accessor<std::int64_t, 1>();
  const auto probabilities = host_confidences.accessor<float, 1>();
  std::vector<Prediction> predictions;
  predictions.reserve(feed.data().size());
  for (std::int64_t i = 0; i < count; ++i)
    predictions.push_back(
        {Answer::from_code(codes[i], halves[static_cast<std::size_t>(i)]), probabilities[i]});
  return predictions;
}

}  // namespace clocksmith
